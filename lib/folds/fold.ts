import { z } from "zod";
import { deriveSeed } from "../ml/random.ts";
import { cutSchema } from "../ml/splits/split.ts";
import type { Recipe } from "../ml/table/recipe.ts";
import type { DatasetEntry, ExperimentSpec } from "../spec/experiment.ts";
import { scaleSchema } from "../spec/resource.ts";
import { type Task, taskSchema } from "../spec/task.ts";

/** A dataset's rows under a task, on one side of a cut. With no cut, all of them. Which side is up to the service. */
export const foldSchema = z.object({ dataset: z.string(), task: taskSchema, cut: cutSchema.optional() });
export type Fold = z.output<typeof foldSchema>;

/** The rows that a treatment starts from: a fold's training rows, less the validation rows of `inner`. */
export const startSchema = z.object({
  fold: foldSchema,
  inner: cutSchema.optional(),
  scale: scaleSchema,
  seed: z.int().describe("What the steps' and the learner's seeds derive from."),
});
export type Start = z.output<typeof startSchema>;

/** The pack that holds the result of some steps. */
export interface RecipePack {
  recipe: Recipe;
  summary: { counts: number[]; warnings: string[] };
}

/**
 * What one trial trains on and is scored on. The seeds leave the data out, so that the same rows give the same numbers
 * in any file format, and a change to test rows cannot change a model.
 */
export function trialRows(
  spec: Pick<ExperimentSpec, "split" | "scale" | "seed">,
  entry: DatasetEntry,
  task: Task,
  { repeat, fold: index }: { repeat: number; fold: number },
): { start: Start; test: Fold } {
  const cut = entry.test ? undefined : { split: spec.split, index, seed: deriveSeed(spec.seed, "split", repeat) };
  return {
    start: { fold: { dataset: entry.id, task, cut }, scale: spec.scale, seed: deriveSeed(spec.seed, repeat, index) },
    test: { dataset: entry.test ?? entry.id, task, cut },
  };
}
