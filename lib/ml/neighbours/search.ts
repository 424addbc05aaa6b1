import assert from "node:assert";
import { gather, range, sharedDoubles, sharedInts } from "../arrays.ts";
import { MOST_BYTES, returnMemory, roundUp } from "../kernels/memory.ts";
import { createChunks } from "../parallel/chunks.ts";
import type { Threads } from "../parallel/threads.ts";
import { type Rows, rowCount } from "../table/rows.ts";
import { answerTask } from "./answer.ts";
import { buildIndex, type Index, type IndexPlan, placeOf } from "./build.ts";
import { type Crowd, gatherCrowds } from "./crowds.ts";
import { metricOf } from "./distance.ts";
import { LEAF_SLOTS, planLayout, TILE_QUERIES } from "./layout.ts";
import { type Job, type Neighbours, searchInHalves } from "./split.ts";
import { runSeated } from "./workspace.ts";

export type { Neighbours };

export interface Search {
  rows: Rows;
  /** At most the number of rows that each query can choose from. */
  k: number;
  /** The positions to query; all by default. */
  of?: Int32Array;
  /** The positions to search, ascending; all by default. A row is never its own neighbour. */
  among?: Int32Array;
  /** What a differing category adds to a squared distance. */
  mismatch?: number;
  distances?: boolean;
  /** A search that needs more memory than this runs in parts. The default is all that WebAssembly can address. */
  mostBytes?: number;
}

/** Exactly what comparing every pair by `squaredDistance` finds. docs/neighbours.md says how, and at what cost. */
export async function nearest(search: Search, threads: Threads): Promise<Neighbours> {
  return run(jobOf(search, 1), threads);
}

export async function farthest(search: Search, threads: Threads): Promise<Neighbours> {
  return run(jobOf(search, -1), threads);
}

function jobOf({ rows, k, of, among, mismatch, distances = false, mostBytes = MOST_BYTES }: Search, sign: number): Job {
  if (!of || !among) {
    const all = range(rowCount(rows));
    return jobOf({ rows, k, of: of ?? all, among: among ?? all, mismatch, distances, mostBytes }, sign);
  }
  const hasEnough = k < among.length || of.every((query) => k === among.length && placeOf(among, query) < 0);
  assert(hasEnough, `k is ${k}, but a query has fewer rows to choose from`);
  return { rows, metric: metricOf(rows, mismatch), k, sign, of, among, distances, mostBytes, scale: 1 };
}

async function run(job: Job, threads: Threads): Promise<Neighbours> {
  const { rows, metric, k, of, among, scale } = job;
  const found: Neighbours = { positions: sharedInts(of.length * k) };
  if (job.distances) found.squaredDistances = sharedDoubles(of.length * k);
  if (of.length * k === 0) return found;

  const { entries, entryOfQuery } = listEntries(of, among);
  const layout = planLayout(rows, metric, {
    stored: among.length,
    queries: of.length,
    entries: entries.length,
    need: k + 1,
  });
  if (layout.sizeBytes > job.mostBytes) {
    await searchInHalves(job, entries.length, (half) => run(half, threads), found);
    return found;
  }
  const plan = { rows, metric, layout, entries, storedEntries: among.length, scale };
  for (const crowd of await searchOnce(job, plan, entryOfQuery, found, threads)) {
    const part = await run(
      { ...job, of: gather(of, crowd.queryIndices), among: crowd.among, scale: crowd.scale },
      threads,
    );
    crowd.queryIndices.forEach((queryIndex, i) => {
      for (let rank = 0; rank < k; rank++) {
        found.positions[queryIndex * k + rank] = part.positions[i * k + rank];
        if (found.squaredDistances)
          found.squaredDistances[queryIndex * k + rank] = part.squaredDistances![i * k + rank];
      }
    });
  }
  return found;
}

/** The rows to search, then the queries that are not among them. */
function listEntries(of: Int32Array, among: Int32Array): { entries: Int32Array; entryOfQuery: Int32Array } {
  const entryOfQuery = new Int32Array(of.length);
  let count = among.length;
  for (let i = 0, guess = 0; i < of.length; i++) {
    const place = guess < among.length && among[guess] === of[i] ? guess : placeOf(among, of[i]);
    entryOfQuery[i] = place < 0 ? count++ : place;
    if (place >= 0) guess = place + 1;
  }
  if (count === among.length) return { entries: among, entryOfQuery };
  const entries = sharedInts(count);
  entries.set(among);
  for (let i = 0; i < of.length; i++) entries[entryOfQuery[i]] = of[i];
  return { entries, entryOfQuery };
}

/** Answers all the queries but those that it returns. */
async function searchOnce(
  job: Job,
  plan: IndexPlan,
  entryOfQuery: Int32Array,
  found: Neighbours,
  threads: Threads,
): Promise<Crowd[]> {
  const { rows, k, sign, of, among } = job;
  const index = await buildIndex(plan, threads);
  const { workspace, desk, storedPoints, pointEnd } = index;
  const { shared } = plan.layout;
  linkMembers(index, among.length);
  linkQueries(index, entryOfQuery);
  desk.crowdAnchors.fill(-1, 0, pointEnd);
  if (sign > 0) desk.kernel.storeSlots(0, storedPoints);
  else {
    const norms = new Float32Array(desk.buffer, shared.norms, storedPoints);
    desk.ints(shared.byNorm, storedPoints).set(range(storedPoints).sort((a, b) => norms[b] - norms[a]));
  }
  const chunks = createChunks(pointEnd, TILE_QUERIES);
  const args = { workspace, rows, k, sign, of, among, storedPoints, chunks, ...found };
  await runSeated(threads, answerTask, args);
  const crowds = gatherCrowds(index, among, of.length, k);
  returnMemory(workspace.memory);
  return crowds;
}

/** Chains each point's entries, lowest position first. */
function linkMembers({ desk, storedPoints }: Index, storedEntries: number): void {
  const { pointOf, firstMember, nextMember } = desk;
  firstMember.fill(-1, 0, storedPoints);
  for (let entry = storedEntries - 1; entry >= 0; entry--) {
    nextMember[entry] = firstMember[pointOf[entry]];
    firstMember[pointOf[entry]] = entry;
  }
}

/** Chains each point's queries. The unused slots of the last stored leaf get points that have none. */
function linkQueries({ desk, storedPoints, pointEnd }: Index, entryOfQuery: Int32Array): void {
  const { pointOf, pointAt, layout } = desk;
  const firstQuery = desk.firstQuery.fill(-1, 0, pointEnd);
  const nextQuery = desk.ints(layout.shared.nextQuery, entryOfQuery.length);
  for (let i = 0; i < entryOfQuery.length; i++) {
    const point = pointOf[entryOfQuery[i]];
    nextQuery[i] = firstQuery[point];
    firstQuery[point] = i;
  }
  for (let slot = storedPoints; slot < roundUp(storedPoints, LEAF_SLOTS); slot++) pointAt[slot] = slot;
}
