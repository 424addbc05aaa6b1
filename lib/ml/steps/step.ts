import type { z } from "zod";
import type { Context } from "../context.ts";
import type { Rows } from "../table/rows.ts";
import type { Classes } from "../table/table.ts";

export interface StepContext extends Context {
  /**
   * True on the rows of an inner fit, which are fewer than the caller's training rows. A step then lowers a neighbour
   * count that a class is too small for, with a warning, where it would otherwise refuse.
   */
  inner: boolean;
  /** For steps with `needsLearner`: fits the arm's learner on the rows, and gives its probabilities for them. */
  learnerOutputs?: (rows: Rows) => Promise<Float64Array>;
}

/** One operation on training rows. Its module loads quickly, since every service reads its parameters. */
export interface Step<Parameters extends z.ZodObject = z.ZodObject> {
  kind: string;
  /** One sentence for `GET /methods`. */
  summary: string;
  /** Part of the cache key: raise it when the same input would give other rows. */
  version: number;
  /** A strict object, without `kind`. Each field has a description, and a default where one makes sense. */
  parameters: Parameters;
  needsLearner?: boolean;
  /** True if `apply` looks at no feature. It may then be given a table without any, which is much quicker to load. */
  labelsOnly?(this: void, parameters: z.output<Parameters>): boolean;
  /** Whether the numbers of its new rows are stored, being no interpolation. Their categories always are. */
  storesNumbers?: boolean;
  /**
   * What is known from the class counts alone: the counts after the step, or `undefined` if the data decides them.
   * Throws the `Problem` that `apply` would throw on such counts, so that a request fails at submission.
   */
  plan(counts: number[], parameters: z.output<Parameters>, classes: Classes): number[] | undefined;
  apply(rows: Rows, parameters: z.output<Parameters>, context: StepContext): Promise<Rows>;
}

export function defineStep<Parameters extends z.ZodObject>(step: Step<Parameters>): Step<Parameters> {
  return step;
}
