import { range, sharedInts } from "../arrays.ts";
import { blockOf, createMatrix, offsetOf } from "../table/matrix.ts";
import type { Rows } from "../table/rows.ts";

/** Writes the coordinates of one point into `out` from `offset` on. */
export type PointWriter = (point: number, out: Float64Array, offset: number) => void;

/** Points of some other space as unlabelled, unscaled rows, so that the neighbour search works on them. */
export function pointRows(count: number, width: number, write: PointWriter): Rows {
  const values = createMatrix(count, width);
  for (let point = 0; point < count; point++) write(point, blockOf(values, point), offsetOf(values, point));
  const names = Array.from({ length: width }, (_, j) => String(j));
  const [ids, labels] = [range(count), sharedInts(count)];
  const features = names.map((name) => ({ name, type: "numeric" as const, whole: false, categories: [] }));
  return {
    table: { features, values, classes: { names: [""] }, labels, source: ids },
    encoding: names.map((name) => ({ type: "numeric", name, fill: 0, offset: 0, unit: 1, bound: Infinity })),
    recipe: { ids, labels, made: [] },
  };
}
