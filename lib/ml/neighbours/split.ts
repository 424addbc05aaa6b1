import { Problem } from "../../problem.ts";
import { gather, where } from "../arrays.ts";
import type { Rows } from "../table/rows.ts";
import type { Metric } from "./distance.ts";
import { Ranking } from "./ranking.ts";

export interface Neighbours {
  /** k for each query, best first, with ties going to the lowest position. */
  positions: Int32Array;
  squaredDistances?: Float64Array;
}

/** A search, or a part of one, with nothing left to default. */
export interface Job {
  rows: Rows;
  metric: Metric;
  k: number;
  /** 1 for the nearest, −1 for the farthest. */
  sign: number;
  of: Int32Array;
  among: Int32Array;
  distances: boolean;
  mostBytes: number;
  scale: number;
}

type Run = (job: Job) => Promise<Neighbours>;

/** Halves whichever takes more room: the rows to search, or the queries that are not among them. */
export function searchInHalves(job: Job, entryCount: number, run: Run, found: Neighbours): Promise<void> {
  const { k, of, among } = job;
  if (among.length >= 2 * (k + 1) && (2 * among.length > entryCount || of.length === 1))
    return halveRows(job, run, found);
  if (of.length > 1) return halveQueries(job, run, found);
  const columns = job.rows.encoding.length;
  throw new Problem("LIMIT_EXCEEDED", `${k} neighbours of ${columns} columns do not fit in memory. Ask for fewer.`);
}

async function halveQueries(job: Job, run: Run, found: Neighbours): Promise<void> {
  const middle = job.of.length >> 1;
  for (const [from, to] of [
    [0, middle],
    [middle, job.of.length],
  ]) {
    const half = await run({ ...job, of: job.of.subarray(from, to) });
    found.positions.set(half.positions, from * job.k);
    found.squaredDistances?.set(half.squaredDistances!, from * job.k);
  }
}

/** Every other position, and the rest: each query then has close rows in both halves, and pruning still works. */
export function alternateHalves(positions: Int32Array): Int32Array[] {
  return [0, 1].map((parity) =>
    gather(
      positions,
      where(positions.length, (place) => place % 2 === parity),
    ),
  );
}

async function halveRows(job: Job, run: Run, found: Neighbours): Promise<void> {
  const { k, sign, of, among } = job;
  const halves: Neighbours[] = [];
  for (const half of alternateHalves(among)) halves.push(await run({ ...job, among: half, distances: true }));
  const ranking = new Ranking(k);
  for (let first = 0; first < of.length * k; first += k) {
    ranking.clear();
    for (const { positions, squaredDistances } of halves) {
      for (let at = first; at < first + k; at++) ranking.offer(positions[at], sign * squaredDistances![at]);
    }
    found.positions.set(ranking.positions, first);
    found.squaredDistances?.set(ranking.keys.map(Math.abs), first);
  }
}
