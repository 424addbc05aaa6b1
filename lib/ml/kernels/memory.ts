import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** WebAssembly addresses end just above this. */
export const MOST_BYTES = 2 ** 32 - 2 ** 20;

const PAGE_BYTES = 2 ** 16;
const MOST_PAGES = 2 ** 16;

/** Jobs up to this size take turns on one memory, because making one costs more than a small job. */
const REUSED_BYTES = 2 ** 24;

/** Timers cannot run while jobs follow one another on one thread, so this much garbage is collected at once. */
const MOST_GARBAGE_BYTES = 2 ** 28;

const COLLECTION_DELAY_MS = 1000;

let spare: WebAssembly.Memory | undefined;
let garbageBytes = 0;
let pendingCollection: NodeJS.Timeout | undefined;
let collector: (() => void) | undefined;

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

/** Shared memory of at least this size, which may hold an earlier job's data. */
export function takeMemory(sizeBytes: number): WebAssembly.Memory {
  if (sizeBytes <= REUSED_BYTES && spare) {
    const taken = spare;
    spare = undefined;
    return taken;
  }
  if (garbageBytes >= MOST_GARBAGE_BYTES) collect();
  const initial = Math.ceil(Math.max(sizeBytes, REUSED_BYTES) / PAGE_BYTES);
  return new WebAssembly.Memory({ initial, maximum: MOST_PAGES, shared: true });
}

export function returnMemory(memory: WebAssembly.Memory): void {
  if (memory.buffer.byteLength === REUSED_BYTES) spare = memory;
  else abandonMemory(memory);
}

/** For a memory that will be garbage once its holder has finished. */
export function abandonMemory(memory: WebAssembly.Memory): void {
  garbageBytes += memory.buffer.byteLength;
  collectSoon();
}

/**
 * Shared memory is freed only once every thread that saw it has collected its garbage, and an idle thread never
 * does. So each thread calls this when it has finished with one.
 */
export function collectSoon(): void {
  pendingCollection ??= setTimeout(collect, COLLECTION_DELAY_MS).unref();
}

function collect(): void {
  clearTimeout(pendingCollection);
  pendingCollection = undefined;
  garbageBytes = 0;
  if (!collector) {
    setFlagsFromString("--expose-gc");
    collector = runInNewContext("gc") as () => void;
  }
  collector();
}
