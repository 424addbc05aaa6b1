import { loadKernel } from "../kernels/load.ts";
import { collectSoon } from "../kernels/memory.ts";
import { type Chunks, chunkCount } from "../parallel/chunks.ts";
import type { Threads, ThreadTask } from "../parallel/threads.ts";
import { type Layout, LIST_ENTRY_BYTES, LIST_HEADER_BYTES, type OwnRegions } from "./layout.ts";

// What the kernel's `finishList` returns in place of a length.
/** Many points lie too close to the query for float32 to rank them. */
export const CROWDED = -1;
/** More points tie than the list has room for. */
export const OVERFLOWED = -2;

/** See lib/ml/kernels/assembly/neighbours. A list is an address, and a boolean comes back as 0 or 1. */
interface Kernel {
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
  searchTree(list: number, mostWork: number): number;
  beginPeaks(groups: number, tiles: number, queries: number, firstPoint: number, endPoint: number): void;
  scanPeaks(list: number, query: number): void;
  scanFarthest(list: number, pointCount: number): void;
  finishList(list: number): number;
}

/** Plain data, at which any thread can open a `Desk`. */
export interface Workspace {
  layout: Layout;
  memory: WebAssembly.Memory;
  /** A power of two that brings coordinates within the range of float32. */
  scale: number;
}

/** One thread's way into a workspace: its own kernel instance and scratch space, and views of what all share. */
export class Desk {
  readonly layout: Layout;
  readonly buffer: ArrayBufferLike;
  readonly kernel: Kernel;
  /** Addresses. */
  readonly own: OwnRegions;
  readonly pointOf: Int32Array;
  readonly pointAt: Int32Array;
  readonly slotOf: Int32Array;
  /** Chains that end in −1. */
  readonly firstMember: Int32Array;
  readonly nextMember: Int32Array;
  readonly firstQuery: Int32Array;
  /** For a crowded point, the nearest that was found for it; otherwise −1. */
  readonly crowdAnchors: Int32Array;
  readonly #words: Int32Array;

  constructor({ layout, memory, scale }: Workspace, seatIndex: number) {
    const { shared, sizes } = layout;
    this.layout = layout;
    this.buffer = memory.buffer;
    this.own = { ...layout.own };
    const seatStart = layout.sharedEnd + seatIndex * layout.seatBytes;
    for (const name of Object.keys(this.own) as (keyof OwnRegions)[]) this.own[name] += seatStart;

    const exports = loadKernel<Kernel & Record<string, WebAssembly.Global | undefined>>("neighbours", memory);
    for (const values of [sizes, shared, this.own, { scale }]) {
      for (const [name, value] of Object.entries(values)) if (exports[name]) exports[name].value = value;
    }
    this.kernel = exports;
    this.pointOf = this.ints(shared.pointOf);
    this.pointAt = this.ints(shared.pointAt);
    this.slotOf = this.ints(shared.slotOf);
    this.firstMember = this.ints(shared.firstMember);
    this.nextMember = this.ints(shared.nextMember);
    this.firstQuery = this.ints(shared.firstQuery);
    this.crowdAnchors = this.ints(shared.crowdAnchors);
    this.#words = new Int32Array(this.buffer);
    if (seatIndex > 0) collectSoon();
  }

  ints(address: number, length: number = this.layout.points): Int32Array {
    return new Int32Array(this.buffer, address, length);
  }

  doubles(address: number, length: number): Float64Array {
    return new Float64Array(this.buffer, address, length);
  }

  listedPoint(list: number, rank: number): number {
    return this.#words[firstWordOf(list, rank) + 2];
  }

  /** Whether the point at this rank of a list surely comes after all those before it. */
  isApart(list: number, rank: number): boolean {
    return this.#words[firstWordOf(list, rank) + 3] === 1;
  }
}

function firstWordOf(list: number, rank: number): number {
  return (list + LIST_HEADER_BYTES + rank * LIST_ENTRY_BYTES) >>> 2;
}

/** Runs a task on as many threads as there are chunks, and seats in the workspace. */
export function runSeated<Args extends { workspace: Workspace; chunks: Chunks }>(
  threads: Threads,
  task: ThreadTask<Args>,
  args: Args,
): Promise<void> {
  return threads.run(task, args, Math.min(chunkCount(args.chunks), args.workspace.layout.seats));
}
