import { where } from "../arrays.ts";
import { type Rows, rowReader } from "../table/rows.ts";
import type { Feature } from "../table/table.ts";

export function columnsOfType({ table: { features } }: Rows, type: Feature["type"]): Int32Array {
  return where(features.length, (j) => features[j].type === type);
}

/** The standard deviation of each given column over the given rows, in the table's units, leaving out gaps. */
export function deviations(rows: Rows, positions: Int32Array, columns: Int32Array): Float64Array {
  const read = rowReader(rows);
  const row = new Float64Array(rows.encoding.length);
  const [counts, means, squares] = [0, 1, 2].map(() => new Float64Array(columns.length));
  for (let i = 0; i < positions.length; i++) {
    read(positions[i], row);
    for (let c = 0; c < columns.length; c++) {
      const before = row[columns[c]] - means[c];
      if (Number.isNaN(before)) continue;
      means[c] += before / ++counts[c];
      squares[c] += before * (row[columns[c]] - means[c]);
    }
  }
  return squares.map((square, c) => Math.sqrt(square / Math.max(1, counts[c])));
}

/** Stands for a missing category, which samplers treat as one more category. */
export const MISSING_CODE = -1;

/** The category codes of the given rows and columns, row-major. */
export function categoryCodes(rows: Rows, positions: Int32Array, columns: Int32Array): Int32Array {
  const read = rowReader(rows);
  const row = new Float64Array(rows.encoding.length);
  const codes = new Int32Array(positions.length * columns.length);
  for (let i = 0, at = 0; i < positions.length; i++) {
    read(positions[i], row);
    for (let c = 0; c < columns.length; c++)
      codes[at++] = Number.isNaN(row[columns[c]]) ? MISSING_CODE : row[columns[c]];
  }
  return codes;
}
