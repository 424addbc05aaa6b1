import { collectSoon } from "../kernels/memory.ts";
import { type Chunks, takeChunks } from "../parallel/chunks.ts";
import type { Seat, ThreadTask } from "../parallel/threads.ts";
import type { Rows } from "../table/rows.ts";
import { type SquaredDistance, squaredDistance } from "./distance.ts";
import { TILE_QUERIES } from "./layout.ts";
import { type ProductScan, productScan, productWork } from "./products.ts";
import { Ranking } from "./ranking.ts";
import { CROWDED, Desk, OVERFLOWED, type Workspace } from "./workspace.ts";

// The tree gives up on a query once it has cost as much as matrix products would. What it saves and wastes, counted in
// such queries, is its credit. Without credit it is passed over, and earns a little back each time.
const MOST_CREDIT = 16;
const CREDIT_FOR_WAITING = 1 / 64;

/** Fewer queries than this do not repay a pass over all the points. */
const LEAST_TILE_QUERIES = 16;

export interface AnswerArgs {
  workspace: Workspace;
  rows: Rows;
  k: number;
  /** 1 for the nearest, −1 for the farthest. */
  sign: number;
  of: Int32Array;
  among: Int32Array;
  storedPoints: number;
  /** Of slots. */
  chunks: Chunks;
  positions: Int32Array;
  squaredDistances?: Float64Array;
}

/** Answers the queries in slot order, so that one query leaves the next one's neighbours in the cache. */
export async function answerQueries(args: AnswerArgs, seat: Seat): Promise<void> {
  const answerer = new Answerer(args, new Desk(args.workspace, seat.index));
  for (const [from, to] of takeChunks(args.chunks)) {
    answerer.answerByTree(from, to);
    if (answerer.unpruned.length >= TILE_QUERIES) await answerer.answerByProducts();
  }
  if (answerer.unpruned.length > 0) await answerer.answerByProducts();
  // Timers run between matrix products, so the collection that the desk asked for may have come too early.
  if (seat.index > 0) collectSoon();
}

export const answerTask: ThreadTask<AnswerArgs> = { moduleUrl: import.meta.url, work: answerQueries };

class Answerer {
  /** Points that wait for matrix products. */
  readonly unpruned: number[] = [];
  readonly #args: AnswerArgs;
  readonly #desk: Desk;
  readonly #ranking: Ranking;
  readonly #distance: SquaredDistance;
  readonly #nextQuery: Int32Array;
  #productScan: ProductScan | undefined;
  #credit = 2;

  constructor(args: AnswerArgs, desk: Desk) {
    const { shared, sizes } = desk.layout;
    this.#args = args;
    this.#desk = desk;
    // One more than k, since a query may find itself.
    this.#ranking = new Ranking(args.k + 1);
    this.#distance = squaredDistance(args.rows, sizes.mismatch);
    this.#nextQuery = desk.ints(shared.nextQuery, args.of.length);
  }

  answerByTree(fromSlot: number, toSlot: number): void {
    const { layout, pointAt, firstQuery } = this.#desk;
    const mostWork = layout.usesProducts ? productWork(this.#desk, this.#args.storedPoints) : Infinity;
    for (let slot = fromSlot; slot < toSlot; slot++) {
      const point = pointAt[slot];
      if (firstQuery[point] < 0) continue;
      if (this.#credit < 0) {
        this.#credit += CREDIT_FOR_WAITING;
        this.unpruned.push(point);
        continue;
      }
      const workLeft = this.#answer(point, mostWork);
      if (workLeft < 0) this.unpruned.push(point);
      this.#credit = Math.min(this.#credit + (workLeft < 0 ? -1 : workLeft / mostWork), MOST_CREDIT);
    }
  }

  /** Takes one tile of the waiting points. */
  async answerByProducts(): Promise<void> {
    const points = this.unpruned.splice(0, TILE_QUERIES);
    if (points.length < LEAST_TILE_QUERIES) {
      for (const point of points) this.#answer(point, Infinity);
      return;
    }
    const { kernel, layout, own } = this.#desk;
    const lists = points.map((_, i) => own.tileLists + i * layout.tileListBytes);
    points.forEach((point, i) => this.#begin(lists[i], point, layout.tileListRoom));
    this.#productScan ??= productScan(this.#desk, this.#args.storedPoints);
    await this.#productScan(points, lists);
    points.forEach((point, i) => {
      const length = kernel.finishList(lists[i]);
      if (length === OVERFLOWED) this.#answer(point, Infinity);
      else this.#conclude(point, lists[i], length);
    });
  }

  #begin(list: number, point: number, room: number): void {
    const { k, sign, storedPoints } = this.#args;
    this.#desk.kernel.beginList(list, point, point < storedPoints ? k + 1 : k, room, sign, sign > 0);
  }

  /** Returns how much of the work allowed is left, which is negative if it gave up. */
  #answer(point: number, mostWork: number): number {
    const { kernel, layout, own } = this.#desk;
    this.#begin(own.list, point, layout.listRoom);
    let workLeft = 0;
    if (this.#args.sign < 0) kernel.scanFarthest(own.list, this.#args.storedPoints);
    else workLeft = kernel.searchTree(own.list, mostWork);
    if (workLeft >= 0) this.#conclude(point, own.list, kernel.finishList(own.list));
    return workLeft;
  }

  #conclude(point: number, list: number, length: number): void {
    if (length === CROWDED) {
      this.#desk.crowdAnchors[point] = this.#desk.listedPoint(list, 0);
      return;
    }
    const query = this.#args.of[this.#desk.firstQuery[point]];
    this.#ranking.clear();
    if (length !== OVERFLOWED) this.#rank(query, list, length);
    else for (let other = 0; other < this.#args.storedPoints; other++) this.#offerMembers(query, other, true);
    for (let i = this.#desk.firstQuery[point]; i >= 0; i = this.#nextQuery[i]) this.#write(i);
  }

  /** Measures a distance directly only where it is asked for, or rounding leaves the order in doubt. */
  #rank(query: number, list: number, length: number): void {
    const desk = this.#desk;
    const ranking = this.#ranking;
    const measuresAll = this.#args.squaredDistances !== undefined;
    for (let rank = 0; rank < length; rank++) {
      const isApart = desk.isApart(list, rank);
      if (isApart && ranking.isFull) return;
      if (isApart) ranking.settle();
      const isAlone = isApart && (rank + 1 === length || desk.isApart(list, rank + 1));
      this.#offerMembers(query, desk.listedPoint(list, rank), measuresAll || !isAlone);
    }
  }

  #offerMembers(query: number, point: number, measures: boolean): void {
    const { among, sign } = this.#args;
    const { firstMember, nextMember } = this.#desk;
    let member = firstMember[point];
    const key = measures ? sign * this.#distance(query, among[member]) : 0;
    while (member >= 0 && this.#ranking.offer(among[member], key)) member = nextMember[member];
  }

  #write(queryIndex: number): void {
    const { k, of, sign, positions, squaredDistances } = this.#args;
    const ranking = this.#ranking;
    for (let rank = 0, at = queryIndex * k; at < (queryIndex + 1) * k; rank++) {
      if (ranking.positions[rank] === of[queryIndex]) continue;
      if (squaredDistances) squaredDistances[at] = sign * ranking.keys[rank];
      positions[at++] = ranking.positions[rank];
    }
  }
}
