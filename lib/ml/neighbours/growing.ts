import { abandonMemory, MOST_BYTES } from "../kernels/memory.ts";
import type { Threads } from "../parallel/threads.ts";
import type { Rows } from "../table/rows.ts";
import { buildIndex, type Index, placeOf } from "./build.ts";
import { type Metric, metricOf, squaredDistance } from "./distance.ts";
import { rowLoader } from "./frame.ts";
import { LEAF_SLOTS, planLayout } from "./layout.ts";
import { Ranking } from "./ranking.ts";
import { alternateHalves } from "./split.ts";
import { OVERFLOWED } from "./workspace.ts";

export interface GrowingIndex {
  add(position: number): void;
  /** The nearest stored row other than this one, with ties going to the lowest position; −1 if there is none. */
  nearest(position: number): number;
  clear(): void;
}

/**
 * An exact nearest-neighbour index that starts empty. `candidates` holds every position that may be added or queried:
 * they are all sorted into a tree beforehand, so adding one only widens a few boxes and the tree stays balanced.
 */
export async function createGrowingIndex(
  rows: Rows,
  candidates: Int32Array,
  threads: Threads,
  mostBytes: number = MOST_BYTES,
): Promise<GrowingIndex> {
  const parts = await buildParts(rows, metricOf(rows), candidates.toSorted(), threads, mostBytes);
  const distance = squaredDistance(rows);
  const best = new Ranking(1);
  const finalists: number[] = [];
  return {
    add(position) {
      for (const part of parts) part.add(position);
    },
    clear() {
      for (const part of parts) part.clear();
    },
    nearest(position) {
      finalists.length = 0;
      for (const part of parts) part.collectFinalists(position, finalists);
      if (finalists.length <= 1) return finalists[0] ?? -1;
      best.clear();
      for (const finalist of finalists) best.offer(finalist, distance(position, finalist));
      return best.positions[0];
    },
  };
}

async function buildParts(
  rows: Rows,
  metric: Metric,
  entries: Int32Array,
  threads: Threads,
  mostBytes: number,
): Promise<Part[]> {
  const count = entries.length;
  if (count === 0) return [];
  const layout = planLayout(rows, metric, { stored: count, queries: count, entries: count, need: 2 });
  if (layout.sizeBytes <= mostBytes || count === 1) {
    const index = await buildIndex({ rows, metric, layout, entries, storedEntries: count, scale: 1 }, threads);
    abandonMemory(index.workspace.memory);
    return [new Part(rows, entries, index)];
  }
  const parts: Part[] = [];
  for (const half of alternateHalves(entries))
    parts.push(...(await buildParts(rows, metric, half, threads, mostBytes)));
  return parts;
}

/** As many of the candidates as one memory holds. Each point keeps its two lowest stored positions. */
class Part {
  readonly #entries: Int32Array;
  readonly #index: Index;
  readonly #load: (position: number) => number;
  readonly #lowest: Int32Array;
  readonly #secondLowest: Int32Array;

  constructor(rows: Rows, entries: Int32Array, index: Index) {
    const { desk, storedPoints } = index;
    this.#entries = entries;
    this.#index = index;
    this.#load = rowLoader(desk, rows, desk.own.row);
    this.#lowest = desk.firstMember.subarray(0, storedPoints);
    this.#secondLowest = desk.nextMember.subarray(0, storedPoints);
    this.clear();
  }

  clear(): void {
    const { desk, pointEnd } = this.#index;
    desk.kernel.emptyTree(pointEnd / LEAF_SLOTS);
    this.#lowest.fill(-1);
    this.#secondLowest.fill(-1);
  }

  add(position: number): void {
    const entry = placeOf(this.#entries, position);
    if (entry < 0) return;
    const { kernel, pointOf, slotOf } = this.#index.desk;
    const point = pointOf[entry];
    const [lowest, second] = [this.#lowest[point], this.#secondLowest[point]];
    if (lowest < 0) kernel.storeSlots(slotOf[point], slotOf[point] + 1);
    if (lowest < 0 || position < lowest) {
      this.#lowest[point] = position;
      this.#secondLowest[point] = lowest;
    } else if (position > lowest && (second < 0 || position < second)) this.#secondLowest[point] = position;
  }

  /** Appends the stored positions that may be the nearest. */
  collectFinalists(position: number, finalists: number[]): void {
    const { desk, storedPoints } = this.#index;
    const { kernel, layout, own } = desk;
    const entry = placeOf(this.#entries, position);
    const point = entry < 0 ? this.#placeVisitor(position) : desk.pointOf[entry];
    const findsItself = entry >= 0 && this.#lowest[point] === position;
    kernel.beginList(own.list, point, findsItself ? 2 : 1, layout.listRoom, 1, false);
    kernel.searchTree(own.list, Infinity);
    const length = kernel.finishList(own.list);
    const count = length === OVERFLOWED ? storedPoints : length;
    for (let rank = 0; rank < count; rank++) {
      const other = length === OVERFLOWED ? rank : desk.listedPoint(own.list, rank);
      const finalist = this.#lowest[other] === position ? this.#secondLowest[other] : this.#lowest[other];
      if (finalist >= 0) finalists.push(finalist);
    }
  }

  /** Makes a point of a row from another part, in the spare leaf. */
  #placeVisitor(position: number): number {
    const { desk, pointEnd } = this.#index;
    this.#load(position);
    desk.kernel.placePoint(pointEnd);
    desk.kernel.arrangeSlots(pointEnd, pointEnd + 1);
    return pointEnd;
  }
}
