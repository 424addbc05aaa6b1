import type { Classes } from "../table/table.ts";

/** A learner's output on labelled rows. */
export interface Scored {
  /** Rows × classes, row-major. The softmax of a row is the learner's probabilities; −∞ rules a class out. */
  scores: Float32Array;
  labels: Int32Array;
  classes: Classes;
}
