import { countByClass, where } from "../../arrays.ts";
import { nearest } from "../../neighbours/search.ts";
import type { Threads } from "../../parallel/threads.ts";
import type { Rows } from "../../table/rows.ts";
import { distinct } from "../positions.ts";

const UNKNOWN = -1;

/** For each position, the other end of its Tomek link, or −1. A link joins mutual nearest rows of different classes. */
export async function tomekLinks(rows: Rows, threads: Threads): Promise<Int32Array> {
  const { labels } = rows.recipe;
  const closest = new Int32Array(labels.length).fill(UNKNOWN);
  const find = async (of: Int32Array): Promise<Int32Array> => {
    if (of.length === 0) return of;
    const { positions } = await nearest({ rows, k: 1, of }, threads);
    for (let i = 0; i < of.length; i++) closest[of[i]] = positions[i];
    return positions;
  };

  // Every link has an end outside any one class, so a class with half the rows is searched only where others point.
  const dominant = countByClass(labels, rows.table.classes.names.length).findIndex((n) => 2 * n >= labels.length);
  const found = await find(where(labels.length, (position) => labels[position] !== dominant));
  if (dominant >= 0) await find(distinct(labels.length, [found.filter((position) => labels[position] === dominant)]));

  return closest.map((other, position) =>
    other !== UNKNOWN && closest[other] === position && labels[other] !== labels[position] ? other : UNKNOWN,
  );
}
