import { sum, where } from "../../arrays.ts";
import { nearest } from "../../neighbours/search.ts";
import type { Threads } from "../../parallel/threads.ts";
import { marked } from "../positions.ts";
import { type Cleaning, countKept } from "./cleaner.ts";
import { upholds, type VoteRule } from "./vote.ts";

/** Neighbours found beyond k when passes follow, so that few rows need a new search once some are gone. */
const SPARE_NEIGHBOURS = 3;

export interface Editing {
  vote: VoteRule;
  /** The k of each pass, which never falls. */
  passes: number[];
}

/**
 * Wilson's (1972) editing, in passes: each drops, all at once, the rows that their k nearest remaining rows outvote.
 * It stops after a pass that erases a class, or that takes one below the size of the smallest.
 */
export async function edit(cleaning: Cleaning, { vote, passes }: Editing, threads: Threads): Promise<Uint8Array> {
  const { rows, counts, smallest, edited } = cleaning;
  const { labels } = rows.recipe;
  const kept = new Uint8Array(labels.length).fill(1);
  const lastK = passes[passes.length - 1];
  const depth = Math.min(labels.length - 1, lastK + (passes[0] === lastK && passes.length > 1 ? SPARE_NEIGHBOURS : 0));
  const judged = where(labels.length, (position) => edited[labels[position]]);
  const lists = (await nearest({ rows, k: depth, of: judged }, threads)).positions;
  const ballots = new Int32Array(depth);

  /** Judges the row of a list, unless fewer than k of its listed neighbours remain. */
  const judge = (list: number, k: number, outvoted: number[]): boolean => {
    let turnout = 0;
    for (let at = list * depth, end = at + depth; at < end && turnout < k; at++) {
      if (kept[lists[at]] === 1) ballots[turnout++] = labels[lists[at]];
    }
    if (turnout < k) return false;
    if (!upholds(vote, labels[judged[list]], ballots, k)) outvoted.push(judged[list]);
    return true;
  };

  const refill = async (stale: number[]): Promise<void> => {
    const among = marked(kept);
    const k = Math.min(depth, among.length - 1);
    const { positions } = await nearest(
      { rows, k, of: Int32Array.from(stale, (list) => judged[list]), among },
      threads,
    );
    // A list goes stale only once some row is gone, and such a row pads it harmlessly.
    const gone = kept.indexOf(0);
    stale.forEach((list, i) => {
      lists.fill(gone, list * depth, (list + 1) * depth).set(positions.subarray(i * k, (i + 1) * k), list * depth);
    });
  };

  for (const [pass, k] of passes.entries()) {
    const [outvoted, stale]: number[][] = [[], []];
    for (let list = 0; list < judged.length; list++) {
      if (kept[judged[list]] === 1 && !judge(list, k, outvoted)) stale.push(list);
    }
    if (stale.length > 0) await refill(stale);
    for (const list of stale) judge(list, k, outvoted);
    for (const position of outvoted) kept[position] = 0;

    const left = countKept(labels, kept, counts.length);
    const floor = (label: number): number => (label === smallest ? 1 : counts[smallest]);
    const isSettled = outvoted.length === 0 && k === lastK;
    const isTooSmall = left.some((count, label) => counts[label] > 0 && count < floor(label));
    if (isSettled || isTooSmall || sum(left) <= passes[pass + 1]) break;
  }
  return kept;
}
