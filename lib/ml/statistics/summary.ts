import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { sum } from "../arrays.ts";

/** All but the mean are null for a single value. */
export interface Summary {
  mean: number;
  sd: number | null;
  low: number | null;
  high: number | null;
}

export interface SummaryOptions {
  /** Test rows over training rows in one trial, or 0 for values that are independent. */
  testToTrainRatio: number;
  bounds: [number, number];
}

/**
 * The mean with its 95% t interval. Trials share training rows, so their mean varies more than independent values'
 * would: its variance is taken as sd² × (1/n + test/train), after Nadeau and Bengio (2003).
 */
export function summarise(values: number[], { testToTrainRatio, bounds }: SummaryOptions): Summary {
  const count = values.length;
  if (count === 0) throw new Error("A summary needs at least one value.");
  // Measured from the first value, so that equal values give exactly that value and no spread.
  const mean = values[0] + sum(values.map((value) => value - values[0])) / count;
  if (count === 1) return { mean, sd: null, low: null, high: null };
  const sd = Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / (count - 1));
  const margin = tQuantile(0.975, count - 1) * sd * Math.sqrt(1 / count + testToTrainRatio);
  return { mean, sd, low: Math.max(bounds[0], mean - margin), high: Math.min(bounds[1], mean + margin) };
}
