import type { Start } from "../../lib/folds/fold.ts";
import type { RowFiles } from "../../lib/folds/open-rows.ts";
import { recipeKey } from "../../lib/folds/recipe-key.ts";
import { type LearnerSpec, type StepSpec, stepOf } from "../../lib/spec/methods.ts";
import { trainingTasks, type Workbench } from "./workbench.ts";

export interface Treatment {
  steps: StepSpec[];
  /** For steps that need the arm's learner. */
  learner?: LearnerSpec;
  /** No learner is fitted on the result, so the table's features are loaded only if a step reads them. */
  recipeOnly?: boolean;
}

/** Runs settled steps: those that need the learner here, and each stretch of others in the sampling service. */
export async function treat(bench: Workbench, start: Start, treatment: Treatment): Promise<RowFiles> {
  const prepared = await prepare(bench, start, treatment);
  const recipe = prepared.recipe && (await bench.folder.fetch(prepared.recipe));
  return { start, table: await bench.folder.fetch(prepared.table), recipe };
}

async function prepare(
  bench: Workbench,
  start: Start,
  treatment: Treatment,
): Promise<{ table: string; recipe?: string }> {
  const { platform, sampling, signal } = bench;
  const { steps, learner, recipeOnly = false } = treatment;
  const position = steps.findLastIndex((step) => stepOf(step).needsLearner);
  if (position < 0) return sampling.prepare({ start, steps, recipeOnly }, signal);

  const earlier = await prepare(bench, start, { steps: steps.slice(0, position), learner });
  const step = steps[position];
  const key = recipeKey(start, earlier.recipe, step, learner);
  const recipe = await platform.cache.ensure(key, signal, async (output, folder, signal) => {
    const files = {
      start,
      table: await folder.fetch(earlier.table),
      recipe: earlier.recipe && (await folder.fetch(earlier.recipe)),
    };
    const call = { files, step, position, learner: learner!, memoryBytes: platform.config.memoryBytes, output };
    await trainingTasks(platform)("runLearnerStep", call, { signal });
  });
  return sampling.prepare(
    { start, steps: steps.slice(position + 1), after: { recipe, steps: position + 1 }, recipeOnly },
    signal,
  );
}
