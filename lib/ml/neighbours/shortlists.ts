import { type Desk, LIST_ENTRY_BYTES, LIST_HEADER_BYTES } from "./workspace.ts";

// What the kernel's `finishList` returns in place of a length.
/** Many points lie too close to the query for float32 to rank them. */
export const CROWDED = -1;
/** More points tie than the list has room for. */
export const OVERFLOWED = -2;

const INTS_AN_ENTRY = LIST_ENTRY_BYTES / 4;

/** Reads the kernel's shortlists, each known by its address. */
export class Shortlists {
  readonly #ints: Int32Array;

  constructor({ buffer }: Desk) {
    this.#ints = new Int32Array(buffer);
  }

  point(list: number, rank: number): number {
    return this.#ints[this.#entry(list, rank) + 2];
  }

  /** Whether the point at this rank surely comes after all those before it. */
  isApart(list: number, rank: number): boolean {
    return this.#ints[this.#entry(list, rank) + 3] === 1;
  }

  #entry(list: number, rank: number): number {
    return ((list + LIST_HEADER_BYTES) >>> 2) + rank * INTS_AN_ENTRY;
  }
}
