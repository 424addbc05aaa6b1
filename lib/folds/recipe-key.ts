import { cacheKey } from "../platform/cache.ts";
import { type LearnerSpec, type StepSpec, stepOf } from "../spec/methods.ts";
import type { Start } from "./fold.ts";

/** The cache key of a step's result. `earlier` is the key of the result before it, and so stands for all earlier steps. */
export function recipeKey(start: Start, earlier: string | undefined, step: StepSpec, learner?: LearnerSpec): string {
  return cacheKey(start.fold.dataset, [start, earlier, step, stepOf(step).version, learner]);
}
