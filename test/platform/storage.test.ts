import { once } from "node:events";
import { existsSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, describe, expect, test, vi } from "vitest";
import { Cache } from "#lib/platform/cache";
import { readPack, readPackSummary, writePack } from "#lib/platform/pack";
import { Scratch } from "#lib/platform/scratch";
import { LocalStore } from "#lib/platform/store";
import { temporaryFolder } from "../support/server.ts";

const root = temporaryFolder();
afterAll(() => rmSync(root, { recursive: true }));
const store = new LocalStore(join(root, "store"));
const scratch = new Scratch(join(root, "scratch"), store);
await scratch.open();
const never = new AbortController().signal;
const isStored = (key: string) => existsSync(join(root, "store", key));

test("a key cannot lead out of the store", async () => {
  await expect(store.remove("../scratch")).rejects.toThrow(/not an object key/);
});

describe("the cache", () => {
  const writing = (bytes: number) => vi.fn(async (output: string) => writeFileSync(output, Buffer.alloc(bytes)));

  test("computes once for all who ask, now or later", async () => {
    const cache = new Cache(store, scratch, 1000);
    const compute = writing(1);
    await Promise.all([cache.ensure("once", never, compute), cache.ensure("once", never, compute)]);
    await cache.ensure("once", never, compute);
    expect(compute).toHaveBeenCalledOnce();
  });

  test("stops a computation only when its last asker has left", async () => {
    const cache = new Cache(store, scratch, 1000);
    const askers = [new AbortController(), new AbortController()];
    let running: AbortSignal | undefined;
    const asked = askers.map(({ signal }) =>
      cache.ensure("shared", signal, (_, __, own) => once((running = own), "abort")),
    );
    await vi.waitUntil(() => running);
    for (const [index, asker] of askers.entries()) {
      expect(running!.aborted).toBe(false);
      asker.abort();
      await expect(asked[index]).rejects.toThrow(/aborted/);
    }
    expect(running!.aborted).toBe(true);
  });

  test("does not keep a failure", async () => {
    const cache = new Cache(store, scratch, 1000);
    await expect(cache.ensure("flaky", never, () => Promise.reject(new Error("lost")))).rejects.toThrow("lost");
    await cache.ensure("flaky", never, writing(1));
    expect(isStored("flaky")).toBe(true);
  });

  test("computes again what the store has lost", async () => {
    const cache = new Cache(store, scratch, 1000);
    await store.remove(await cache.ensure("lost", never, writing(1)));
    await cache.ensure("lost", never, writing(1));
    expect(isStored("lost")).toBe(true);
  });

  test("evicts what was unused for longest", async () => {
    const cache = new Cache(store, scratch, 250, 0);
    for (const key of ["a", "b", "a", "c"]) await setTimeout(2, await cache.ensure(key, never, writing(100)));
    expect(["a", "b", "c"].filter(isStored)).toEqual(["a", "c"]);
  });
});

describe("a pack", () => {
  const value = {
    summary: { note: "ü" },
    parts: [
      Float64Array.of(1.5, NaN),
      Int32Array.of(7, 8, 9).subarray(1),
      { empty: new Float32Array(0), bytes: Uint8Array.of(1) },
    ],
  };

  test("gives back what went in", async () => {
    await writePack(join(root, "pack"), value);
    expect(await readPack(join(root, "pack"))).toEqual(value);
    expect(await readPackSummary(join(root, "pack"))).toEqual(value.summary);
  });

  test("that is cut short is an error", async () => {
    await writePack(join(root, "short"), { numbers: new Float64Array(100) });
    truncateSync(join(root, "short"), 500);
    await expect(readPack(join(root, "short"))).rejects.toThrow(/ends early/);
  });
});
