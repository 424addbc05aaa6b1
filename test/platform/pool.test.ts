import { setTimeout } from "node:timers/promises";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { ComputePool } from "#lib/platform/compute/pool";

const signal = new AbortController().signal;

function poolOf(threads: number): any {
  const pool = new ComputePool({ threads, memoryBytes: 2 ** 32 }, pino());
  onTestFinished(() => pool.close());
  return pool.tasks(new URL("../support/compute-tasks.mjs", import.meta.url));
}

test("a task borrows the threads that others leave, and they return when it is cancelled", async () => {
  const run = poolOf(3);
  const cancel = new AbortController();
  const hanging = run("hang", {}, { signal: cancel.signal });
  expect(await run("countThreads", {}, { signal })).toBe(2);
  cancel.abort();
  await expect(hanging).rejects.toThrow(/aborted/);
  expect(await run("countThreads", {}, { signal })).toBe(3);
});

test("a process is reused until it dies, which fails only its own task", async () => {
  const run = poolOf(1);
  const first = await run("pid", {}, { signal });
  expect(await run("pid", {}, { signal })).toBe(first);
  const [crashed, next] = await Promise.allSettled([run("crash", {}, { signal }), run("pid", {}, { signal })]);
  expect(crashed).toMatchObject({ reason: { reason: "CRASHED" } });
  expect(next).toEqual({ status: "fulfilled", value: expect.not.toBeOneOf([first]) });
});

test("urgent tasks go first, and a cancelled one gives up its place", async () => {
  const run = poolOf(1);
  const order: string[] = [];
  const cancel = new AbortController();
  const queued = Object.entries({
    running: {},
    cancelled: { signal: cancel.signal },
    plain: {},
    urgent: { priority: "next" },
  }).map(([name, options]) => run("pid", {}, { signal, ...options }).then(() => order.push(name)));
  cancel.abort();
  await Promise.allSettled(queued);
  expect(order).toEqual(["running", "urgent", "plain"]);
});

test("work that a caller waits on runs beside long fits, which get no extra thread by it", async () => {
  const run = poolOf(1);
  const cancel = new AbortController();
  const hanging = run("hang", {}, { signal: cancel.signal }).catch(() => "cancelled");
  const plain = run("countThreads", {}, { signal });
  const counts = await Promise.all([1, 2].map(() => run("countThreads", {}, { signal, priority: "now" })));
  expect(counts).toEqual([1, 1]);
  expect(await Promise.race([plain, setTimeout(200, "waiting")])).toBe("waiting");
  cancel.abort();
  expect(await Promise.all([hanging, plain])).toEqual(["cancelled", 1]);
});
