import { Problem } from "../../problem.ts";
import { rowEncoder, type RowEncoder } from "../table/encode.ts";
import type { Rows } from "../table/rows.ts";

const PAGE_BYTES = 2 ** 16;
const MAX_PAGES = 2 ** 16;

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

/** Places arrays of the given sizes in bytes one after another. `job` names what they are for, should they not fit. */
export function layOut<Name extends string>(
  sizes: Record<Name, number>,
  job: string,
): { at: Record<Name, number>; pages: number } {
  const at = { ...sizes };
  // The first page is the kernel's own.
  let end = PAGE_BYTES;
  for (const name in sizes) [at[name], end] = [end, end + roundUp(sizes[name], 64)];
  const pages = Math.ceil(end / PAGE_BYTES);
  if (pages >= MAX_PAGES) {
    const need = `${job} needs ${(end / 2 ** 30).toFixed(1)} GiB in one piece, and can have 4`;
    throw new Problem("LIMIT_EXCEEDED", `${need}; put rus before it to cut the largest classes.`);
  }
  return { at, pages };
}

/** The learner's inputs with every number centred, so that float32 spends its digits on the differences. */
export function centredEncoder(rows: Rows): RowEncoder {
  const encoding = rows.encoding.map((column) =>
    column.type === "numeric" ? { ...column, offset: column.fill } : column,
  );
  return rowEncoder({ ...rows, encoding });
}
