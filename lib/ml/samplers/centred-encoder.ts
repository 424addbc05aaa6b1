import { type RowEncoder, rowEncoder } from "../table/encode.ts";
import type { Rows } from "../table/rows.ts";

/** The learner's inputs with every number centred, so that float32 spends its digits on the differences. */
export function centredEncoder(rows: Rows): RowEncoder {
  const encoding = rows.encoding.map((column) =>
    column.type === "numeric" ? { ...column, offset: column.fill } : column,
  );
  return rowEncoder({ ...rows, encoding });
}
