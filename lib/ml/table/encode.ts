import { encodedWidth } from "./encoding.ts";
import { type Rows, rowReader } from "./rows.ts";

/** Writes the learner's inputs for one row, `encodedWidth` of them, into `out` from `offset` on. */
export type RowEncoder = (position: number, out: Float32Array, offset: number) => void;

/** The table has the encoding's columns, in order. Categories match by their text, so it may be another dataset's. */
export function rowEncoder(rows: Rows): RowEncoder {
  const { encoding, table } = rows;
  const read = rowReader(rows);
  const row = new Float64Array(encoding.length);
  const numeric: number[] = [];
  const categorical: { column: number; slots: Int32Array }[] = [];
  const fills = new Float64Array(encoding.length);
  const offsets = new Float64Array(encoding.length);
  const factors = new Float64Array(encoding.length);
  const bounds = new Float64Array(encoding.length);

  // Numbers come first, then the indicators of each categorical column.
  let slot = encoding.filter(({ type }) => type === "numeric").length;
  encoding.forEach((column, j) => {
    if (column.type === "numeric") {
      numeric.push(j);
      [fills[j], offsets[j], factors[j], bounds[j]] = [column.fill, column.offset, 1 / column.unit, column.bound];
      return;
    }
    const slotOf = new Map(column.categories.map((category) => [category, slot++]));
    const slots = Int32Array.from(table.features[j].categories, (category) => slotOf.get(category) ?? -1);
    categorical.push({ column: j, slots });
  });
  const width = encodedWidth(encoding);

  return (position, out, offset) => {
    read(position, row);
    for (let i = 0; i < numeric.length; i++) {
      const j = numeric[i];
      const value = ((Number.isNaN(row[j]) ? fills[j] : row[j]) - offsets[j]) * factors[j];
      out[offset + i] = Math.abs(value) > bounds[j] ? Math.sign(value) * bounds[j] : value;
    }
    if (categorical.length === 0) return;
    out.fill(0, offset + numeric.length, offset + width);
    for (const { column, slots } of categorical) {
      if (!Number.isNaN(row[column]) && slots[row[column]] >= 0) out[offset + slots[row[column]]] = 1;
    }
  };
}
