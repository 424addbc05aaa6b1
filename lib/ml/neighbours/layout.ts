// An *entry* is a row to search or query. Entries with equal values are the *members* of one *point*. The tree sorts
// points into *slots*. Points that are only queried come last, from a leaf of their own.
import { sum } from "../arrays.ts";
import { roundUp } from "../kernels/memory.ts";
import type { Rows } from "../table/rows.ts";
import type { Metric } from "./distance.ts";

export const LEAF_SLOTS = 16;
export const LIST_HEADER_BYTES = 64;
export const LIST_ENTRY_BYTES = 16;

/** A tile of dot products has this many queries and points. */
export const TILE_QUERIES = 256;
export const TILE_POINTS = 1024;

/** Room for near ties, in the one list of a tree search and in each list of a tile. */
const MOST_TIES = 2 ** 16;
const MOST_TIES_IN_TILE = 96;
const MOST_NEED_IN_TILE = 4096;

const MOST_INDICATORS = 32;

/** Principal axes sum up many numeric columns well, but indicators badly, so those widen the head. */
const NUMERIC_HEAD_WIDTH = 32;
const MOST_HEAD_WIDTH = 96;

const MOST_SEATS = 64;
const MOST_BYTES_OF_SEATS = 2 ** 28;

// Below these counts of pairs × columns, principal axes, a further thread and matrix products do not repay their start.
const WORK_FOR_AXES = 2 ** 25;
const WORK_FOR_A_SEAT = 2 ** 26;
const WORK_FOR_PRODUCTS = 2 ** 30;
const COLUMNS_FOR_PRODUCTS = 12;

export interface Demand {
  /** The numbers of rows to search, to query, and in either set. */
  stored: number;
  queries: number;
  entries: number;
  /** The most points that a shortlist has to rank. */
  need: number;
}

/** Widths count cells, and are padded to whole vectors. */
interface Sizes {
  /** All of the table's columns; a categorical one is zero here. */
  numericWidth: number;
  codeWidth: number;
  categoricalCount: number;
  /** The numeric width and the indicators. */
  embeddedWidth: number;
  headWidth: number;
  /** 0 if the head is just the first columns. */
  axisCount: number;
  levels: number;
  onlyCategories: number;
  mismatch: number;
}

interface Shape {
  sizes: Sizes;
  /** How many each categorical column has. */
  indicators: number[];
  /** The first node of each level of the tree, from the leaves up, and then the number of nodes. */
  levelStarts: number[];
  /** Room for every entry, padding and one spare leaf. */
  points: number;
  bucketCount: number;
  usesProducts: boolean;
  listRoom: number;
  tileListRoom: number;
  tileListBytes: number;
}

export type OwnRegions = ReturnType<typeof ownRegionBytes>;

/** Where everything lies in the memory of one search. */
export interface Layout extends Shape {
  shared: ReturnType<typeof sharedRegionBytes>;
  /** Offsets within each thread's own `seatBytes`, which follow `sharedEnd`. */
  own: OwnRegions;
  sharedEnd: number;
  seatBytes: number;
  seats: number;
  sizeBytes: number;
}

export function planLayout(rows: Rows, metric: Metric, demand: Demand): Layout {
  const shape = planShape(rows, metric, demand);
  const [shared, sharedEnd] = allocate(sharedRegionBytes(shape, demand), 1024);
  const [own, seatBytes] = allocate(ownRegionBytes(shape), 0);
  const work = demand.stored * demand.queries * shape.sizes.embeddedWidth;
  const seats = Math.max(1, Math.floor(Math.min(work / WORK_FOR_A_SEAT, MOST_SEATS, MOST_BYTES_OF_SEATS / seatBytes)));
  return { ...shape, shared, own, sharedEnd, seatBytes, seats, sizeBytes: sharedEnd + seats * seatBytes };
}

function planShape({ table }: Rows, metric: Metric, { stored, queries, entries, need }: Demand): Shape {
  const indicators = metric.categorical.map((j) => Math.min(table.features[j].categories.length + 1, MOST_INDICATORS));
  const indicatorWidth = roundUp(sum(indicators), 4);
  const numericWidth = roundUp(metric.factors.length, 4);
  const numericCount = metric.factors.filter((factor) => factor > 0).length;
  const embeddedWidth = numericWidth + indicatorWidth;
  // A head that is nearly as wide as the row may as well be complete.
  const numericHeadWidth = numericWidth <= 1.5 * NUMERIC_HEAD_WIDTH ? numericWidth : NUMERIC_HEAD_WIDTH;
  const headWidth = Math.min(numericHeadWidth + indicatorWidth, MOST_HEAD_WIDTH);
  const work = stored * queries * embeddedWidth;
  const levelStarts = [0];
  for (let nodes = Math.ceil(stored / LEAF_SLOTS); nodes > 1 || levelStarts.length === 1; ) {
    nodes = Math.ceil(nodes / 4);
    levelStarts.push(levelStarts[levelStarts.length - 1] + nodes);
  }
  const points = roundUp(entries, LEAF_SLOTS) + 2 * LEAF_SLOTS;
  return {
    sizes: {
      numericWidth,
      codeWidth: roundUp(indicators.length, 4),
      categoricalCount: indicators.length,
      embeddedWidth,
      headWidth,
      axisCount: work >= WORK_FOR_AXES && Math.min(stored, queries) > 8 * headWidth ? roundUp(headWidth, 16) : 0,
      levels: levelStarts.length - 1,
      onlyCategories: Number(numericCount === 0),
      mismatch: metric.mismatch,
    },
    indicators,
    levelStarts,
    points,
    bucketCount: 2 ** Math.ceil(Math.log2(1.5 * points)),
    usesProducts: work >= WORK_FOR_PRODUCTS && numericCount >= COLUMNS_FOR_PRODUCTS && need <= MOST_NEED_IN_TILE,
    listRoom: need + Math.min(stored + 1, MOST_TIES),
    tileListRoom: need + MOST_TIES_IN_TILE,
    tileListBytes: listBytes(need + MOST_TIES_IN_TILE),
  };
}

function listBytes(room: number): number {
  return LIST_HEADER_BYTES + room * LIST_ENTRY_BYTES;
}

function sharedRegionBytes({ sizes, levelStarts, points, bucketCount }: Shape, { queries }: Demand) {
  const { numericWidth, codeWidth, embeddedWidth, headWidth, axisCount } = sizes;
  return {
    fills: numericWidth * 8,
    centres: numericWidth * 8,
    factors: numericWidth * 8,
    /** All ones for a column that counts. */
    keepMasks: numericWidth * 8,
    /** Each one's column and number of indicators. */
    categoricals: codeWidth * 8,
    axes: embeddedWidth * axisCount * 8,
    nextAxes: embeddedWidth * axisCount * 8,
    levelStarts: levelStarts.length * 4,
    counters: 8,
    buckets: bucketCount * 4,
    // By entry.
    hashes: points * 4,
    pointOf: points * 4,
    nextMember: points * 4,
    // By query.
    nextQuery: queries * 4,
    // By point.
    firstMember: points * 4,
    firstQuery: points * 4,
    crowdAnchors: points * 4,
    slotOf: points * 4,
    norms: points * 4,
    halfSquares: points * 4,
    bodies: points * (numericWidth + codeWidth) * 4,
    // By slot.
    pointAt: points * 4,
    storedLanes: points / 8,
    heads: points * headWidth * 4,
    boxes: levelStarts[sizes.levels] * headWidth * 32,
    /** Points, outermost first. */
    byNorm: points * 4,
    /** A list of all the points within a radius. */
    ball: listBytes(points),
  };
}

function ownRegionBytes({ sizes, listRoom, usesProducts, tileListBytes }: Shape) {
  return {
    row: sizes.numericWidth * 8,
    otherRow: sizes.numericWidth * 8,
    embedded: sizes.embeddedWidth * 8,
    projected: roundUp(sizes.headWidth, 16) * 8,
    leafCopy: sizes.headWidth * 4 * LEAF_SLOTS,
    queryHead: sizes.headWidth * 16,
    list: listBytes(listRoom),
    products: usesProducts ? TILE_QUERIES * TILE_POINTS * 4 : 0,
    tileLists: usesProducts ? TILE_QUERIES * tileListBytes : 0,
  };
}

/** Gives each region an address, on a cache line of its own. Also returns where the last one ends. */
function allocate<Name extends string>(bytes: Record<Name, number>, start: number): [Record<Name, number>, number] {
  const addresses = { ...bytes };
  let end = start;
  for (const name in bytes) {
    addresses[name] = end;
    end += roundUp(bytes[name], 64);
  }
  return [addresses, end];
}
