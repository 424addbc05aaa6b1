import { loadKernel } from "../kernels/load.ts";
import type { Seat, Threads, ThreadTask } from "../parallel/threads.ts";
import type { Rows } from "../table/rows.ts";
import type { Metric } from "./distance.ts";
import { collectSoon } from "./memory.ts";

/** WebAssembly addresses end here. */
export const MOST_BYTES = 2 ** 32 - 2 ** 20;

export const LEAF_SLOTS = 16;
/** A tile of dot products has this many queries and points. */
export const TILE_QUERIES = 256;
export const TILE_POINTS = 512;
export const LIST_HEADER_BYTES = 64;
export const LIST_ENTRY_BYTES = 16;

/** Room for near ties, in the one list of a tree search and in each list of a tile. */
const MOST_TIES = 2 ** 16;
const MOST_TIES_IN_TILE = 96;
const MOST_INDICATORS = 32;
const MOST_HEAD_WIDTH = 48;
const MOST_SEATS = 64;
const MOST_SEAT_BYTES = 2 ** 28;

// Below these counts of pairs × columns, principal axes, a further thread and matrix products do not repay their start.
const WORK_FOR_AXES = 2 ** 25;
const WORK_FOR_A_SEAT = 2 ** 26;
const WORK_FOR_PRODUCTS = 2 ** 31;
const COLUMNS_FOR_PRODUCTS = 12;

/** See lib/ml/kernels/assembly/neighbours. A list is an address, and a boolean comes back as 0 or 1. */
export interface Kernel {
  fillRow(address: number): number;
  rowsAreEqual(): number;
  embed(): number;
  placePoint(point: number): number;
  addToNextAxes(squaredLength: number): void;
  adoptNextAxes(): void;
  halveSlots(from: number, middle: number, to: number): void;
  arrangeSlots(from: number, to: number): void;
  emptyTree(leafCount: number): void;
  storeSlots(from: number, to: number): void;
  beginList(list: number, point: number, need: number, room: number, sign: number, mayDefer: boolean): void;
  groupRadius(list: number): number;
  fixRadius(list: number, radius: number): void;
  searchTree(list: number): void;
  takeWork(): number;
  scanProducts(list: number, place: number, firstPoint: number, count: number): void;
  scanFarthest(list: number, pointCount: number): void;
  finishList(list: number): number;
}

export interface Demand {
  /** The numbers of rows to search, to query, and in either set. */
  stored: number;
  queries: number;
  entries: number;
  /** The most points that a shortlist has to rank. */
  need: number;
}

export type Layout = ReturnType<typeof planLayout>;

/** Plain data, from which any thread can `attach`. */
export interface Workspace {
  layout: Layout;
  memory: WebAssembly.Memory;
  /** A power of two that brings coordinates within the range of float32. */
  scale: number;
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

function planShape({ table }: Rows, metric: Metric, { stored, queries }: Demand) {
  const indicators = metric.categorical.map((j) => Math.min(table.features[j].categories.length + 1, MOST_INDICATORS));
  const numericWidth = roundUp(metric.factors.length, 4);
  const numericCount = metric.factors.filter((factor) => factor > 0).length;
  const embeddedWidth = roundUp(
    indicators.reduce((width, count) => width + count, numericWidth),
    4,
  );
  const headWidth = Math.min(embeddedWidth, MOST_HEAD_WIDTH);
  const work = stored * queries * embeddedWidth;
  const levelStarts = [0];
  for (let nodes = Math.ceil(stored / LEAF_SLOTS); nodes > 1 || levelStarts.length === 1; ) {
    nodes = Math.ceil(nodes / 4);
    levelStarts.push(levelStarts[levelStarts.length - 1] + nodes);
  }
  const sizes = {
    numericWidth,
    codeWidth: roundUp(indicators.length, 4),
    categoricalCount: indicators.length,
    embeddedWidth,
    headWidth,
    axisCount: work >= WORK_FOR_AXES && stored > 4 * headWidth ? roundUp(headWidth, 16) : 0,
    levels: levelStarts.length - 1,
    onlyCategories: Number(numericCount === 0),
    mismatch: metric.mismatch,
  };
  const usesProducts = work >= WORK_FOR_PRODUCTS && numericCount >= COLUMNS_FOR_PRODUCTS;
  return { sizes, indicators, levelStarts, usesProducts, work };
}

/** Gives each region an address, on a cache line of its own. */
function allocate<Name extends string>(bytes: Record<Name, number>, start: number): [Record<Name, number>, number] {
  const addresses = { ...bytes };
  let end = start;
  for (const name in bytes) {
    addresses[name] = end;
    end += roundUp(bytes[name], 64);
  }
  return [addresses, end];
}

/**
 * An *entry* is a row to search or query. Entries with equal values are the *members* of one *point*. The tree sorts
 * points into *slots*. Points that are only queried come last, from a leaf of their own.
 */
export function planLayout(rows: Rows, metric: Metric, demand: Demand) {
  const shape = planShape(rows, metric, demand);
  const { numericWidth, codeWidth, embeddedWidth, headWidth, axisCount } = shape.sizes;
  const points = roundUp(demand.entries, LEAF_SLOTS) + 2 * LEAF_SLOTS;
  const bucketCount = 2 ** Math.ceil(Math.log2(1.5 * points));
  const [shared, sharedEnd] = allocate(
    {
      fills: numericWidth * 8,
      centres: numericWidth * 8,
      factors: numericWidth * 8,
      keepMasks: numericWidth * 8,
      categoricals: codeWidth * 8,
      axes: embeddedWidth * axisCount * 8,
      nextAxes: embeddedWidth * axisCount * 8,
      levelStarts: shape.levelStarts.length * 4,
      counters: 8,
      buckets: bucketCount * 4,
      hashes: points * 4,
      pointOf: points * 4,
      firstMember: points * 4,
      nextMember: points * 4,
      firstQuery: points * 4,
      nextQuery: demand.queries * 4,
      crowdAnchors: points * 4,
      ball: LIST_HEADER_BYTES + points * LIST_ENTRY_BYTES,
      norms: points * 4,
      halfSquares: points * 4,
      pointAt: points * 4,
      slotOf: points * 4,
      byNorm: points * 4,
      storedLanes: (points / LEAF_SLOTS) * 2,
      boxes: shape.levelStarts[shape.sizes.levels] * headWidth * 32,
      heads: points * headWidth * 4,
      bodies: points * (numericWidth + codeWidth) * 4,
    },
    1024,
  );
  const listRoom = demand.need + Math.min(demand.stored + 1, MOST_TIES);
  const tileListRoom = demand.need + MOST_TIES_IN_TILE;
  const tileListBytes = LIST_HEADER_BYTES + tileListRoom * LIST_ENTRY_BYTES;
  const usesProducts = shape.usesProducts && TILE_QUERIES * tileListBytes < MOST_SEAT_BYTES / 16;
  const [own, seatBytes] = allocate(
    {
      row: numericWidth * 8,
      otherRow: numericWidth * 8,
      embedded: embeddedWidth * 8,
      projected: roundUp(headWidth, 16) * 8,
      leafCopy: headWidth * 4 * LEAF_SLOTS,
      queryHead: headWidth * 16,
      list: LIST_HEADER_BYTES + listRoom * LIST_ENTRY_BYTES,
      products: usesProducts ? TILE_QUERIES * TILE_POINTS * 4 : 0,
      tileLists: usesProducts ? TILE_QUERIES * tileListBytes : 0,
    },
    0,
  );
  const seats = Math.max(
    1,
    Math.floor(Math.min(shape.work / WORK_FOR_A_SEAT, MOST_SEATS, MOST_SEAT_BYTES / seatBytes)),
  );
  const sizeBytes = sharedEnd + seats * seatBytes;
  const lists = { listRoom, tileListRoom, tileListBytes };
  return { ...shape, ...lists, usesProducts, points, bucketCount, shared, sharedEnd, own, seatBytes, seats, sizeBytes };
}

export type Desk = ReturnType<typeof attach>;

/** One thread's way into a workspace: its own kernel instance and scratch space, and views of what all share. */
export function attach({ layout, memory, scale }: Workspace, seatIndex: number) {
  const { shared, points } = layout;
  const { buffer } = memory;
  const own = { ...layout.own };
  for (const name of Object.keys(own) as (keyof typeof own)[])
    own[name] += layout.sharedEnd + seatIndex * layout.seatBytes;
  const kernel = loadKernel<Kernel>("neighbours", memory);
  const globals = kernel as unknown as Record<string, WebAssembly.Global | undefined>;
  for (const values of [layout.sizes, shared, own, { scale }]) {
    for (const [name, value] of Object.entries(values)) if (globals[name]) globals[name].value = value;
  }
  const ints = (address: number, length: number = points): Int32Array => new Int32Array(buffer, address, length);
  const doubles = (address: number, length: number): Float64Array => new Float64Array(buffer, address, length);
  return {
    layout,
    buffer,
    kernel,
    own,
    ints,
    doubles,
    pointOf: ints(shared.pointOf),
    pointAt: ints(shared.pointAt),
    slotOf: ints(shared.slotOf),
    firstMember: ints(shared.firstMember),
    nextMember: ints(shared.nextMember),
  };
}

/** Runs a task on as many threads as the workspace has seats for, but no more than `most`. */
export function runSeated<Args extends { workspace: Workspace }>(
  threads: Threads,
  task: ThreadTask<Args>,
  args: Args,
  most: number,
): Promise<void> {
  return threads.run(task, args, Math.min(most, args.workspace.layout.seats));
}

/** How a task begins. */
export function sitDown(workspace: Workspace, seat: Seat): Desk {
  collectSoon(workspace.memory);
  return attach(workspace, seat.index);
}
