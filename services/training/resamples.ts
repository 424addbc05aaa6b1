import type { Sampling } from "../../lib/contracts/sampling.ts";
import type { RecipePack, Start } from "../../lib/folds/fold.ts";
import type { ClassCount } from "../../lib/formats/profile.ts";
import { json, type Resample, unfinished } from "../../lib/platform/database/client.ts";
import { type Ending, failed, succeeded } from "../../lib/platform/database/ending.ts";
import { readPackSummary } from "../../lib/platform/pack.ts";
import type { Platform } from "../../lib/platform/platform.ts";
import type { Handler } from "../../lib/platform/queue.ts";
import { keys } from "../../lib/platform/store.ts";
import { defaultMetric } from "../../lib/spec/presets.ts";
import type { ResampleSpec } from "../../lib/spec/resample.ts";
import { namedCounts, type Task } from "../../lib/spec/task.ts";
import { isSettled, withBestCandidate } from "./fit-arm.ts";
import { type Treatment, treat } from "./treat.ts";
import type { Workbench } from "./workbench.ts";

type Result = Ending & Partial<Record<"after" | "spec", ReturnType<typeof json>>>;

/** Resamples are driven from here, as trials are, because a step may need a learner. */
export function resampleHandler(platform: Platform, sampling: Sampling): Handler {
  const { db, changes, scratch, store, config } = platform;

  async function end(id: string, data: Result): Promise<void> {
    await db.resample.updateMany({ where: { id, ...unfinished }, data });
    if ((await db.resample.count({ where: { id, status: "succeeded" } })) === 0) await store.remove(keys.recipe(id));
    await changes.announce(db, id);
  }

  async function run(id: string, signal: AbortSignal): Promise<void> {
    const [resample] = await db.resample.updateManyAndReturn({
      where: { id, ...unfinished },
      data: { status: "running" },
    });
    if (resample)
      await end(id, await scratch.use((folder) => makeRecipe({ platform, sampling, folder, signal }, resample)));
  }

  return {
    concurrency: config.threads,
    run: ({ id }, signal) => changes.unlessStopped(id, signal, (signal) => run(id, signal)),
    fail: ({ id }, problem) => end(id, failed(problem)),
  };
}

async function makeRecipe(bench: Workbench, resample: Resample): Promise<Result> {
  const spec = resample.spec as ResampleSpec;
  const task = resample.task as Task;
  const start: Start = { fold: { dataset: spec.dataset, task }, scale: spec.scale, seed: spec.seed };
  const counts = (resample.before as ClassCount[]).map(({ count }) => count);

  async function make({ steps, learner }: Treatment, warnings: string[]): Promise<Result> {
    const { recipe } = await treat(bench, start, { steps, learner, recipeOnly: true });
    const summary = recipe ? await readPackSummary<RecipePack>(recipe) : { counts, warnings: [] };
    if (recipe) await bench.platform.store.put(keys.recipe(resample.id), recipe);
    return {
      ...succeeded([...warnings, ...summary.warnings]),
      spec: json({ ...spec, steps, learner }),
      after: json(namedCounts(task, summary.counts)),
    };
  }

  const { steps, learner } = spec;
  if (!learner || isSettled({ steps, learner })) return make(spec, []);
  const goal = { metric: defaultMetric([task]), tuneDecision: false, counts };
  return withBestCandidate(bench, start, { steps, learner }, goal, ({ arm, warnings }) => make(arm, warnings));
}
