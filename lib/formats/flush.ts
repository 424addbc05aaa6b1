import { open } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";

const PAUSE_MS = 30;

/** Sends a file to the disk while `write` adds to it, so that the store's flush has little left to wait for. */
export async function whileFlushing<T>(path: string, write: () => Promise<T>): Promise<T> {
  const file = await open(path, "a");
  const done = new AbortController();
  const flush = async (): Promise<void> => {
    while (await setTimeout(PAUSE_MS, true, { signal: done.signal }).catch(() => false)) await file.datasync();
  };
  // A failed flush has to be reported here, since the kernel reports it only once.
  const [written, flushed] = await Promise.allSettled([write().finally(() => done.abort()), flush()]);
  await file.close();
  if (written.status === "rejected") throw written.reason;
  if (flushed.status === "rejected") throw flushed.reason;
  return written.value;
}
