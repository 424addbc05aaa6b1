import type { z } from "zod";
import type { Context } from "../context.ts";
import type { Rows } from "../table/rows.ts";

export interface FittedLearner {
  /**
   * A graph from `inputs` (float, [rows, encodedWidth]) to `scores` (float, [rows, classes]), whose softmax is the
   * learner's probabilities.
   */
  onnx: Uint8Array;
  /** The epochs or trees in the graph. */
  rounds: number;
}

/** What is fitted after the treatment. Its module loads quickly, since every service reads its parameters. */
export interface Learner<Parameters extends z.ZodObject = z.ZodObject> {
  kind: string;
  /** One sentence for `GET /methods`. */
  summary: string;
  /** A strict object, without `kind` and `name`. Each field has a description. */
  parameters: Parameters;
  /** The parameter that fixes the number of rounds. While it is undefined, early stopping chooses. */
  roundsParameter?: string;
  /** Fills in the defaults that depend on other parameters. The result parses to itself, and resolves to itself. */
  resolve?(parameters: z.output<Parameters>): z.output<Parameters>;
  /** `validation` holds untreated rows that `training` does not descend from. It is given for early stopping. */
  fit(
    training: Rows,
    validation: Rows | undefined,
    parameters: z.output<Parameters>,
    context: Context,
  ): Promise<FittedLearner>;
}

export function defineLearner<Parameters extends z.ZodObject>(learner: Learner<Parameters>): Learner<Parameters> {
  return learner;
}
