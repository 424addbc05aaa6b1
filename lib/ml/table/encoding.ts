import { blockOf, offsetOf } from "./matrix.ts";
import type { Table } from "./table.ts";

export type Scale = "standard" | "none";

/** A column with more categories than this gives an indicator to its most frequent ones only. */
export const MAX_INDICATORS = 256;

/** A number becomes (value − offset) / unit, after a missing one has become `fill`. */
export interface NumericEncoding {
  type: "numeric";
  name: string;
  fill: number;
  offset: number;
  unit: number;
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
  return table.features.map(({ name, type }, j) => {
    if (type === "categorical") return { type, name, categories: frequentCategories(table, ids, j) };
    if (scale === "none") return { type, name, fill: means[j], offset: 0, unit: 1 };
    return { type, name, fill: means[j], offset: means[j], unit: deviations[j] > 0 ? deviations[j] : 1 };
  });
}

/** The number of inputs that a learner gets. */
export function encodedWidth(encoding: Encoding): number {
  return encoding.reduce((width, column) => width + (column.type === "numeric" ? 1 : column.categories.length), 0);
}

/** Welford's update, under which a constant column has a deviation of exactly 0. */
function moments({ values }: Table, ids: Int32Array): { means: Float64Array; deviations: Float64Array } {
  const counts = new Float64Array(values.columns);
  const means = new Float64Array(values.columns);
  const squares = new Float64Array(values.columns);
  for (let i = 0; i < ids.length; i++) {
    const block = blockOf(values, ids[i]);
    const offset = offsetOf(values, ids[i]);
    for (let j = 0; j < values.columns; j++) {
      const value = block[offset + j];
      if (Number.isNaN(value)) continue;
      const before = value - means[j];
      means[j] += before / ++counts[j];
      squares[j] += before * (value - means[j]);
    }
  }
  return { means, deviations: squares.map((square, j) => Math.sqrt(square / Math.max(1, counts[j]))) };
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
