import { blockOf, offsetOf } from "./matrix.ts";
import type { Table } from "./table.ts";

export type Scale = "standard" | "none";

/** A column with more categories than this gives an indicator to its most frequent ones only. */
export const MAX_INDICATORS = 256;

/** Values beyond this count as missing in means and deviations, whose sums of squares would overflow. */
const FARTHEST = 1e140;

/** A number becomes (value − offset) / unit, after a missing one has become `fill`. A learner gets at most ±`bound`. */
export interface NumericEncoding {
  type: "numeric";
  name: string;
  fill: number;
  offset: number;
  unit: number;
  bound: number;
}

/** A category becomes one indicator for each of `categories`; all are 0 for a missing or unseen one. */
export interface CategoricalEncoding {
  type: "categorical";
  name: string;
  categories: string[];
}

/** Imputation, scaling and one-hot encoding, one entry for each feature of the table that it was fitted on. */
export type Encoding = (NumericEncoding | CategoricalEncoding)[];

/** Fits on the table's rows `ids` and no others. */
export function fitEncoding(table: Table, ids: Int32Array, scale: Scale): Encoding {
  const { means, deviations } = moments(table, ids);
  // No training row lies √n deviations out. A later row that does, such as a no-data value, must not overflow a learner.
  const bound = Math.max(100, Math.sqrt(ids.length));
  return table.features.map(({ name, type }, j) => {
    if (type === "categorical") return { type, name, categories: frequentCategories(table, ids, j) };
    if (scale === "none") return { type, name, fill: means[j], offset: 0, unit: 1, bound: Number.MAX_VALUE };
    return { type, name, fill: means[j], offset: means[j], unit: deviations[j] > 0 ? deviations[j] : 1, bound };
  });
}

/** The number of inputs that a learner gets. */
export function encodedWidth(encoding: Encoding): number {
  return encoding.reduce((width, column) => width + (column.type === "numeric" ? 1 : column.categories.length), 0);
}

/**
 * Sums are taken around each column's first value. That keeps them accurate under a large offset, and gives a constant
 * column a deviation of exactly 0.
 */
function moments({ values }: Table, ids: Int32Array): { means: Float64Array; deviations: Float64Array } {
  const { columns } = values;
  const [origins, totals, squares] = [0, 0, 0].map(() => new Float64Array(columns));
  const counts = new Float64Array(columns).fill(ids.length);
  for (let j = 0; j < columns; j++) {
    const first = ids.find((id) => Math.abs(blockOf(values, id)[offsetOf(values, id) + j]) <= FARTHEST);
    if (first !== undefined) origins[j] = blockOf(values, first)[offsetOf(values, first) + j];
  }
  for (let i = 0; i < ids.length && columns > 0; i++) {
    const block = blockOf(values, ids[i]);
    const offset = offsetOf(values, ids[i]);
    for (let j = 0; j < columns; j++) {
      const away = block[offset + j] - origins[j];
      if (Math.abs(away) <= FARTHEST) {
        totals[j] += away;
        squares[j] += away * away;
      } else counts[j]--;
    }
  }
  const shifts = totals.map((total, j) => total / Math.max(1, counts[j]));
  return {
    means: shifts.map((shift, j) => origins[j] + shift),
    deviations: shifts.map((shift, j) => Math.sqrt(Math.max(0, squares[j] / Math.max(1, counts[j]) - shift * shift))),
  };
}

function frequentCategories({ features, values }: Table, ids: Int32Array, column: number): string[] {
  const counts = new Int32Array(features[column].categories.length);
  for (let i = 0; i < ids.length; i++) {
    const code = blockOf(values, ids[i])[offsetOf(values, ids[i]) + column];
    if (!Number.isNaN(code)) counts[code]++;
  }
  return features[column].categories
    .map((category, code) => ({ category, count: counts[code] }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count || (a.category < b.category ? -1 : 1))
    .slice(0, MAX_INDICATORS)
    .map(({ category }) => category);
}
