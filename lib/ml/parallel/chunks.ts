import { sharedInts } from "../arrays.ts";

/** A range of work that threads take from, one chunk at a time. */
export interface Chunks {
  total: number;
  size: number;
  taken: Int32Array;
}

export function createChunks(total: number, size: number): Chunks {
  return { total, size, taken: sharedInts(1) };
}

/** The number of chunks, and so the most threads that can help. */
export function chunkCount({ total, size }: Chunks): number {
  return Math.ceil(total / size);
}

/** Yields each [from, to) that no other thread has taken. */
export function* takeChunks({ total, size, taken }: Chunks): Generator<[number, number]> {
  for (let from = Atomics.add(taken, 0, 1) * size; from < total; from = Atomics.add(taken, 0, 1) * size) {
    yield [from, Math.min(from + size, total)];
  }
}
