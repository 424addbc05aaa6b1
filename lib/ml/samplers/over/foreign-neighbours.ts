import { nearest } from "../../neighbours/search.ts";
import type { Threads } from "../../parallel/threads.ts";
import type { Rows } from "../../table/rows.ts";
import { concatenate } from "../positions.ts";

/** For each row of each group, how many of its k nearest rows belong to another class. All groups share one search. */
export async function countForeignNeighbours(
  rows: Rows,
  groups: Int32Array[],
  k: number,
  threads: Threads,
): Promise<Int32Array[]> {
  const { labels } = rows.recipe;
  const of = concatenate(groups);
  const foreign = new Int32Array(of.length);
  if (k > 0 && of.length > 0) {
    const { positions } = await nearest({ rows, k, of }, threads);
    for (let i = 0; i < of.length; i++) {
      for (let at = i * k; at < (i + 1) * k; at++) if (labels[positions[at]] !== labels[of[i]]) foreign[i]++;
    }
  }
  let end = 0;
  return groups.map(({ length }) => foreign.subarray(end, (end += length)));
}
