import assert from "node:assert";
import { range, sharedDoubles, sharedInts } from "../arrays.ts";
import type { Threads } from "../parallel/threads.ts";
import { rowCount, type Rows } from "../table/rows.ts";
import { squaredDistance } from "./distance.ts";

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
}

export interface Neighbours {
  /** k for each query, best first, with ties going to the lowest position. */
  positions: Int32Array;
  squaredDistances?: Float64Array;
}

export function nearest(search: Search, _threads: Threads): Promise<Neighbours> {
  return Promise.resolve(compareAll(search, 1));
}

export function farthest(search: Search, _threads: Threads): Promise<Neighbours> {
  return Promise.resolve(compareAll(search, -1));
}

function compareAll(search: Search, sign: number): Neighbours {
  const { rows, k, of = range(rowCount(rows)), among = range(rowCount(rows)) } = search;
  const distance = squaredDistance(rows, search.mismatch);
  const positions = sharedInts(of.length * k);
  const squaredDistances = sharedDoubles(of.length * k);
  of.forEach((query, i) => {
    const others = Array.from(among, (position) => ({ position, squared: distance(query, position) }))
      .filter(({ position }) => position !== query)
      .sort((a, b) => sign * (a.squared - b.squared));
    assert(k <= others.length, "k exceeds the rows to choose from");
    for (let j = 0; j < k; j++)
      [positions[i * k + j], squaredDistances[i * k + j]] = [others[j].position, others[j].squared];
  });
  return search.distances ? { positions, squaredDistances } : { positions };
}
