import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const PAGE_BYTES = 2 ** 16;
const MOST_PAGES = 2 ** 16;

/** Searches up to this size take turns on one memory, because making one costs more than a small search. */
const REUSED_BYTES = 2 ** 24;

/** Before a memory of this size is made, earlier ones are freed. */
const LARGE_BYTES = 2 ** 28;

const COLLECTION_DELAY_MS = 1000;

let spare: WebAssembly.Memory | undefined;
let pendingCollection: NodeJS.Timeout | undefined;
let collector: (() => void) | undefined;

/** Shared memory of at least this size, which may hold an earlier search's data. */
export function takeMemory(sizeBytes: number): WebAssembly.Memory {
  if (sizeBytes <= REUSED_BYTES && spare) {
    const taken = spare;
    spare = undefined;
    return taken;
  }
  if (sizeBytes >= LARGE_BYTES && pendingCollection) collect();
  const initial = Math.ceil(Math.max(sizeBytes, REUSED_BYTES) / PAGE_BYTES);
  return new WebAssembly.Memory({ initial, maximum: MOST_PAGES, shared: true });
}

export function returnMemory(memory: WebAssembly.Memory): void {
  if (memory.buffer.byteLength === REUSED_BYTES) spare = memory;
  else collectSoon(memory);
}

/**
 * Shared memory is freed only once every thread that saw it has collected its garbage, and an idle thread never
 * does. So each thread calls this when it has finished with one.
 */
export function collectSoon(memory: WebAssembly.Memory): void {
  if (memory.buffer.byteLength > REUSED_BYTES) pendingCollection ??= setTimeout(collect, COLLECTION_DELAY_MS).unref();
}

function collect(): void {
  clearTimeout(pendingCollection);
  pendingCollection = undefined;
  if (!collector) {
    setFlagsFromString("--expose-gc");
    collector = runInNewContext("gc") as () => void;
  }
  collector();
}
