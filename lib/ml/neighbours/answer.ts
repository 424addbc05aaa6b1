import { type Chunks, takeChunks } from "../parallel/chunks.ts";
import type { Seat, ThreadTask } from "../parallel/threads.ts";
import type { Rows } from "../table/rows.ts";
import { type SquaredDistance, squaredDistance } from "./distance.ts";
import { type ProductScan, productScan, productWork } from "./products.ts";
import { Ranking } from "./ranking.ts";
import { CROWDED, OVERFLOWED, Shortlists } from "./shortlists.ts";
import { type Desk, sitDown, type Workspace } from "./workspace.ts";

/** Tree searches may run this many queries' worth of matrix products over budget before a chunk gives up on them. */
const PROBE_ALLOWANCE = 4;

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

/**
 * Answers the queries in slot order, so that one query leaves the next one's neighbours in the cache. Each chunk
 * starts on the tree, and turns to matrix products if that proves dearer.
 */
export async function answerQueries(args: AnswerArgs, seat: Seat): Promise<void> {
  const answerer = new Answerer(args, sitDown(args.workspace, seat));
  for (const [from, to] of takeChunks(args.chunks)) {
    const rest = answerer.answerSingly(from, to);
    if (rest.length > 0) await answerer.answerTogether(rest);
  }
}

export const answerTask: ThreadTask<AnswerArgs> = { moduleUrl: import.meta.url, work: answerQueries };

class Answerer {
  readonly #args: AnswerArgs;
  readonly #desk: Desk;
  readonly #lists: Shortlists;
  readonly #ranking: Ranking;
  readonly #distance: SquaredDistance;
  readonly #firstQuery: Int32Array;
  readonly #nextQuery: Int32Array;
  readonly #crowdAnchors: Int32Array;
  #productScan: ProductScan | undefined;

  constructor(args: AnswerArgs, desk: Desk) {
    const { shared, sizes } = desk.layout;
    this.#args = args;
    this.#desk = desk;
    this.#lists = new Shortlists(desk);
    // One more than k, since a query may find itself.
    this.#ranking = new Ranking(args.k + 1);
    this.#distance = squaredDistance(args.rows, sizes.mismatch);
    this.#firstQuery = desk.ints(shared.firstQuery);
    this.#nextQuery = desk.ints(shared.nextQuery, args.of.length);
    this.#crowdAnchors = desk.ints(shared.crowdAnchors);
  }

  /** Returns the points that it leaves to matrix products. */
  answerSingly(fromSlot: number, toSlot: number): number[] {
    const { kernel, layout, pointAt } = this.#desk;
    const workAQuery = layout.usesProducts ? productWork(this.#desk, this.#args.storedPoints) : Infinity;
    const rest: number[] = [];
    let credit = PROBE_ALLOWANCE * workAQuery;
    kernel.takeWork();
    for (let slot = fromSlot; slot < toSlot; slot++) {
      const point = pointAt[slot];
      if (this.#firstQuery[point] < 0) continue;
      if (credit < 0) rest.push(point);
      else {
        this.#answer(point);
        credit += workAQuery - kernel.takeWork();
      }
    }
    return rest;
  }

  async answerTogether(points: number[]): Promise<void> {
    const { kernel, layout, own } = this.#desk;
    const lists = points.map((_, i) => own.tileLists + i * layout.tileListBytes);
    points.forEach((point, i) => this.#begin(lists[i], point, layout.tileListRoom));
    this.#productScan ??= productScan(this.#desk, this.#args.storedPoints);
    await this.#productScan(points, lists);
    points.forEach((point, i) => {
      const length = kernel.finishList(lists[i]);
      if (length === OVERFLOWED) this.#answer(point);
      else this.#conclude(point, lists[i], length);
    });
  }

  #begin(list: number, point: number, room: number): void {
    const { k, sign, storedPoints } = this.#args;
    this.#desk.kernel.beginList(list, point, point < storedPoints ? k + 1 : k, room, sign, sign > 0);
  }

  #answer(point: number): void {
    const { kernel, layout, own } = this.#desk;
    this.#begin(own.list, point, layout.listRoom);
    if (this.#args.sign > 0) kernel.searchTree(own.list);
    else kernel.scanFarthest(own.list, this.#args.storedPoints);
    this.#conclude(point, own.list, kernel.finishList(own.list));
  }

  #conclude(point: number, list: number, length: number): void {
    if (length === CROWDED) {
      this.#crowdAnchors[point] = this.#lists.point(list, 0);
      return;
    }
    const query = this.#args.of[this.#firstQuery[point]];
    this.#ranking.clear();
    if (length !== OVERFLOWED) this.#rank(query, list, length);
    else for (let other = 0; other < this.#args.storedPoints; other++) this.#offerMembers(query, other, true);
    for (let i = this.#firstQuery[point]; i >= 0; i = this.#nextQuery[i]) this.#write(i);
  }

  /** Measures a distance directly only where it is asked for, or rounding leaves the order in doubt. */
  #rank(query: number, list: number, length: number): void {
    const lists = this.#lists;
    const ranking = this.#ranking;
    const measuresAll = this.#args.squaredDistances !== undefined;
    for (let rank = 0; rank < length; rank++) {
      const isApart = lists.isApart(list, rank);
      if (isApart && ranking.isFull) return;
      if (isApart) ranking.settle();
      const isAlone = isApart && (rank + 1 === length || lists.isApart(list, rank + 1));
      this.#offerMembers(query, lists.point(list, rank), measuresAll || !isAlone);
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
