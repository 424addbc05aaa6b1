import { type Rows, rowReader } from "../table/rows.ts";

/** What a differing category adds to a squared distance by default: two one-hot columns differ, each by 1. */
export const ONE_HOT_MISMATCH = 2;

/** Stands for a missing category, which is a category of its own. */
const MISSING_CODE = -1;

/** How each column counts. */
export interface Metric {
  /** What a missing value becomes. */
  fills: number[];
  /** What a difference is multiplied by; 0 for a categorical column. */
  factors: number[];
  /** The categorical columns; none if a mismatch costs nothing. */
  categorical: number[];
  mismatch: number;
}

export function metricOf({ encoding }: Rows, mismatch: number = ONE_HOT_MISMATCH): Metric {
  return {
    fills: encoding.map((column) => (column.type === "numeric" ? column.fill : MISSING_CODE)),
    factors: encoding.map((column) => (column.type === "numeric" ? 1 / column.unit : 0)),
    categorical: encoding.flatMap((column, j) => (column.type === "categorical" && mismatch > 0 ? [j] : [])),
    mismatch,
  };
}

/** Between the rows at two positions. It is quickest when `a` stays the same from call to call. */
export type SquaredDistance = (a: number, b: number) => number;

/**
 * The one definition of distance. A numeric column adds its squared difference, after filling and in the encoding's
 * unit. A categorical column adds `mismatch` if the codes differ; a missing category is a category of its own.
 */
export function squaredDistance(rows: Rows, mismatch: number = ONE_HOT_MISMATCH): SquaredDistance {
  const read = rowReader(rows);
  const metric = metricOf(rows, mismatch);
  const { categorical } = metric;
  const [fills, factors] = [Float64Array.from(metric.fills), Float64Array.from(metric.factors)];
  const [left, right] = [new Float64Array(fills.length), new Float64Array(fills.length)];
  let leftPosition = -1;
  return (a, b) => {
    if (a !== leftPosition) {
      read(a, left);
      leftPosition = a;
      for (let j = 0; j < left.length; j++) if (Number.isNaN(left[j])) left[j] = fills[j];
    }
    read(b, right);
    let numeric = 0;
    for (let j = 0; j < right.length; j++) {
      if (Number.isNaN(right[j])) right[j] = fills[j];
      const difference = (left[j] - right[j]) * factors[j];
      numeric += difference * difference;
    }
    let mismatches = 0;
    for (let i = 0; i < categorical.length; i++) if (left[categorical[i]] !== right[categorical[i]]) mismatches++;
    return numeric + mismatches * mismatch;
  };
}
