import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import { abortable } from "abort-controller-x";
import type { Scratch, ScratchFolder } from "./scratch.ts";
import { keys, type Store } from "./store.ts";

/** Writes the object to `output`, a path in `folder`. */
export type Compute = (output: string, folder: ScratchFolder, signal: AbortSignal) => Promise<unknown>;

interface Computation {
  done: Promise<void>;
  askers: number;
  abandoned: AbortController;
}

/** The key of an object computed from a dataset. `inputs` holds everything else that shapes it. */
export function cacheKey(datasetId: string, inputs: unknown): string {
  return keys.cache(datasetId, createHash("sha256").update(JSON.stringify(inputs)).digest("hex"));
}

/** Computed objects in the store. Past `maxBytes`, those unused for longest go first. */
export class Cache {
  readonly #store: Store;
  readonly #scratch: Scratch;
  readonly #maxBytes: number;
  readonly #graceMs: number;
  /** In order of last use. */
  readonly #entries = new Map<string, { sizeBytes: number; usedMs: number }>();
  readonly #computations = new Map<string, Computation>();
  #sizeBytes = 0;

  /** An object stays for `graceMs` after it was asked for, which gives the asker time to fetch it. */
  constructor(store: Store, scratch: Scratch, maxBytes: number, graceMs = 10_000) {
    this.#store = store;
    this.#scratch = scratch;
    this.#maxBytes = maxBytes;
    this.#graceMs = graceMs;
  }

  /** Sees that the object exists. Askers share one computation, which stops only when all of them have left. */
  async ensure(key: string, signal: AbortSignal, compute: Compute): Promise<string> {
    signal.throwIfAborted();
    const entry = this.#entries.get(key);
    if (entry) {
      this.#entries.delete(key);
      this.#entries.set(key, { ...entry, usedMs: Date.now() });
      if (await this.#store.has(key)) return key;
    }
    const computation = this.#computations.get(key) ?? this.#start(key, compute);
    computation.askers++;
    try {
      await abortable(signal, computation.done);
      return key;
    } finally {
      if (--computation.askers === 0) {
        this.#computations.delete(key);
        computation.abandoned.abort();
      }
    }
  }

  #start(key: string, compute: Compute): Computation {
    const abandoned = new AbortController();
    const done = this.#scratch.use(async (folder) => {
      const output = folder.newFile();
      await compute(output, folder, abandoned.signal);
      const sizeBytes = (await stat(output)).size;
      abandoned.signal.throwIfAborted();
      await this.#store.put(key, output, { disposable: true });
      this.#sizeBytes += sizeBytes - (this.#entries.get(key)?.sizeBytes ?? 0);
      this.#entries.set(key, { sizeBytes, usedMs: Date.now() });
      await this.#trim();
    });
    const computation = { done, askers: 0, abandoned };
    this.#computations.set(key, computation);
    return computation;
  }

  async #trim(): Promise<void> {
    for (const [key, { sizeBytes, usedMs }] of this.#entries) {
      if (this.#sizeBytes <= this.#maxBytes || Date.now() - usedMs <= this.#graceMs) return;
      this.#entries.delete(key);
      this.#sizeBytes -= sizeBytes;
      await this.#store.remove(key);
    }
  }
}
