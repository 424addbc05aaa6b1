import type { Threads } from "../parallel/threads.ts";
import type { Rows } from "../table/rows.ts";
import { squaredDistance } from "./distance.ts";

export interface GrowingIndex {
  add(position: number): void;
  /** The nearest stored row other than this one, with ties going to the lowest position; −1 if there is none. */
  nearest(position: number): number;
  clear(): void;
}

/** `candidates` holds every position that may be added or queried. */
export function createGrowingIndex(rows: Rows, _candidates: Int32Array, _threads: Threads): Promise<GrowingIndex> {
  const distance = squaredDistance(rows);
  const stored = new Set<number>();
  return Promise.resolve({
    add: (position) => void stored.add(position),
    clear: () => stored.clear(),
    nearest(position) {
      let [best, least] = [-1, Infinity];
      for (const other of stored) {
        if (other === position) continue;
        const squared = distance(position, other);
        if (best < 0 || squared < least || (squared === least && other < best)) [best, least] = [other, squared];
      }
      return best;
    },
  });
}
