import { rowReader, type Rows } from "../table/rows.ts";

/** What a differing category adds to a squared distance by default: two one-hot columns differ, each by 1. */
export const ONE_HOT_MISMATCH = 2;

/** Between the rows at two positions. It is quickest when `a` stays the same from call to call. */
export type SquaredDistance = (a: number, b: number) => number;

/**
 * The one definition of distance. A numeric column adds its squared difference, after filling and in the encoding's
 * unit. A categorical column adds `mismatch` if the codes differ; a missing category is a category of its own.
 */
export function squaredDistance(rows: Rows, mismatch: number = ONE_HOT_MISMATCH): SquaredDistance {
  const read = rowReader(rows);
  const { encoding } = rows;
  const [left, right] = [new Float64Array(encoding.length), new Float64Array(encoding.length)];
  return (a, b) => {
    read(a, left);
    read(b, right);
    let total = 0;
    encoding.forEach((column, j) => {
      if (column.type === "categorical") total += Object.is(left[j], right[j]) ? 0 : mismatch;
      else {
        const x = Number.isNaN(left[j]) ? column.fill : left[j];
        const y = Number.isNaN(right[j]) ? column.fill : right[j];
        total += ((x - y) * (1 / column.unit)) ** 2;
      }
    });
    return total;
  };
}
