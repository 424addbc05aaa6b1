import type { Classes } from "../table/table.ts";
import type { Outcome } from "./outcome.ts";
import type { Tally } from "./tally.ts";

/** The metrics that a decision is tuned for in place of another. */
export type StandIn = "gMean" | "balancedAccuracy" | "f1";

export interface Metric<Name extends string = string> {
  name: Name;
  /** One sentence for `GET /methods`. */
  summary: string;
  higherIsBetter: boolean;
  /** The least and the greatest possible value. */
  bounds: [number, number];
  /** What the test rows must hold: any row, a row of the positive class if there is one, or rows of two classes. */
  needs: "rows" | "positiveRows" | "twoClasses";
  /** Called only when `needs` is met. */
  measure(outcome: Outcome): number;
  /** Given by a metric of the predicted labels, so that a decision can be tuned for it. */
  ofTally?: (tally: Tally) => number;
  /** Given by a metric that ignores the decision, or that a trivial decision maximises. */
  standIn?(classes: Classes): StandIn;
}

export function defineMetric<const Name extends string>(metric: Metric<Name>): Metric<Name> {
  return metric;
}
