import { roundUp, takeMemory } from "../kernels/memory.ts";
import { type Chunks, createChunks, takeChunks } from "../parallel/chunks.ts";
import type { Seat, Threads } from "../parallel/threads.ts";
import type { Rows } from "../table/rows.ts";
import type { Metric } from "./distance.ts";
import { fitFrame, rowLoader } from "./frame.ts";
import { type Layout, LEAF_SLOTS } from "./layout.ts";
import { Desk, runSeated, type Workspace } from "./workspace.ts";

const ROWS_A_CHUNK = 1024;
const SLOTS_A_CHUNK = 2 ** 13;

/** Coordinates that are too large for float32 are read again at this much of the scale, down to the least. */
const SCALE_STEP = 2 ** -40;
const LEAST_SCALE = 2 ** -480;

// The shared counters.
const POINTS = 0;
const OUT_OF_RANGE = 1;

export interface IndexPlan {
  rows: Rows;
  metric: Metric;
  layout: Layout;
  /** The positions to search, ascending, then any others to query. */
  entries: Int32Array;
  storedEntries: number;
  scale: number;
}

/** Points sorted into a tree that is still empty. */
export interface Index {
  workspace: Workspace;
  /** The calling thread's. */
  desk: Desk;
  /** Points below this can be stored. Those that are only queried run from the next leaf to `pointEnd`. */
  storedPoints: number;
  pointEnd: number;
}

export async function buildIndex(plan: IndexPlan, threads: Threads): Promise<Index> {
  const { rows, metric, layout, entries, storedEntries } = plan;
  const memory = takeMemory(layout.sizeBytes);
  for (let { scale } = plan; ; scale *= SCALE_STEP) {
    const workspace = { layout, memory, scale };
    const desk = new Desk(workspace, 0);
    fitFrame(desk, rows, metric, entries.subarray(0, storedEntries));
    desk.ints(layout.shared.buckets, layout.bucketCount).fill(0);
    const counters = desk.ints(layout.shared.counters, 2).fill(0);
    const load = async (first: number, end: number): Promise<number> => {
      if (first === end) return counters[POINTS];
      const chunks = createChunks(end - first, ROWS_A_CHUNK);
      const args = { workspace, rows, entries, first, chunks };
      await runSeated(threads, { moduleUrl: import.meta.url, work: loadPoints }, args);
      return counters[POINTS];
    };
    const storedPoints = await load(0, storedEntries);
    const firstQueried = roundUp(storedPoints, LEAF_SLOTS);
    counters[POINTS] = firstQueried;
    const pointEnd = await load(storedEntries, entries.length);
    if (counters[OUT_OF_RANGE] && scale > LEAST_SCALE) continue;

    const { pointOf } = desk;
    for (let entry = 0; entry < entries.length; entry++)
      if (pointOf[entry] < 0) pointOf[entry] = pointOf[~pointOf[entry]];
    await sortSlots(workspace, 0, storedPoints, threads);
    await sortSlots(workspace, firstQueried, pointEnd, threads);
    desk.kernel.emptyTree(firstQueried / LEAF_SLOTS);
    return { workspace, desk, storedPoints, pointEnd };
  }
}

interface LoadArgs {
  workspace: Workspace;
  rows: Rows;
  entries: Int32Array;
  first: number;
  chunks: Chunks;
}

/**
 * The first entry to claim a bucket of the shared hash table becomes a point. An equal one notes the complement of
 * that entry, whose point may not have a number yet.
 */
export function loadPoints({ workspace, rows, entries, first, chunks }: LoadArgs, seat: Seat): void {
  const desk = new Desk(workspace, seat.index);
  const { kernel, layout, pointOf } = desk;
  const buckets = desk.ints(layout.shared.buckets, layout.bucketCount);
  const hashes = desk.ints(layout.shared.hashes);
  const counters = desk.ints(layout.shared.counters, 2);
  const [load, loadOther] = [rowLoader(desk, rows, desk.own.row), rowLoader(desk, rows, desk.own.otherRow)];
  const mask = layout.bucketCount - 1;
  let otherEntry = -1;

  const twinOf = (entry: number): number => {
    const hash = load(entries[entry]);
    hashes[entry] = hash;
    for (let bucket = hash & mask; ; bucket = (bucket + 1) & mask) {
      const holder = Atomics.compareExchange(buckets, bucket, 0, entry + 1) - 1;
      if (holder < 0) return -1;
      if (hashes[holder] !== hash) continue;
      if (holder !== otherEntry) loadOther(entries[holder]);
      otherEntry = holder;
      if (kernel.rowsAreEqual()) return holder;
    }
  };
  for (const [from, to] of takeChunks(chunks)) {
    for (let entry = first + from; entry < first + to; entry++) {
      const twin = twinOf(entry);
      pointOf[entry] = twin < 0 ? Atomics.add(counters, POINTS, 1) : ~twin;
      if (twin < 0 && !kernel.placePoint(pointOf[entry])) counters[OUT_OF_RANGE] = 1;
    }
  }
}

/** Halves the slots level by level, until there are enough pieces for each thread to finish some on its own. */
async function sortSlots(workspace: Workspace, first: number, end: number, threads: Threads): Promise<void> {
  if (first === end) return;
  const whole = 2 ** Math.ceil(Math.log2(end - first));
  const piece = Math.max(SLOTS_A_CHUNK, whole / 32);
  for (let size = Math.max(whole, piece); size >= piece; size /= 2) {
    const chunks = createChunks(end - first, size);
    const args = { workspace, first, chunks, isLast: size === piece };
    await runSeated(threads, { moduleUrl: import.meta.url, work: sortPieces }, args);
  }
}

interface SortArgs {
  workspace: Workspace;
  first: number;
  chunks: Chunks;
  isLast: boolean;
}

export function sortPieces({ workspace, first, chunks, isLast }: SortArgs, seat: Seat): void {
  const { kernel } = new Desk(workspace, seat.index);
  const half = chunks.size / 2;
  for (const [from, to] of takeChunks(chunks)) {
    if (isLast) kernel.arrangeSlots(first + from, first + to);
    else if (to - from > half) kernel.halveSlots(first + from, first + from + half, first + to);
  }
}

/** The place of a position in an ascending list, or −1. */
export function placeOf(ascending: Int32Array, position: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ascending[middle] < position) low = middle + 1;
    else high = middle;
  }
  return ascending[low] === position ? low : -1;
}
