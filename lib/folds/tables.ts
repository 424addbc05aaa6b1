import type { Profile } from "../formats/profile.ts";
import { cacheKey } from "../platform/cache.ts";
import type { RunOptions } from "../platform/compute/pool.ts";
import type { Platform } from "../platform/platform.ts";
import type { ScratchFolder } from "../platform/scratch.ts";
import { keys } from "../platform/store.ts";
import { Problem } from "../problem.ts";
import type { Fold } from "./fold.ts";
import type * as compute from "./read-table.ts";

export interface TableRequest {
  fold: Fold;
  side: "training" | "test";
  /** The columns to load. By default, the dataset's features. */
  names?: string[];
}

/** Puts one side of a fold in the cache, as a pack of a `Table`, and gives its key. */
export function cachedTable(
  platform: Platform,
  request: TableRequest,
  signal: AbortSignal,
  priority?: RunOptions["priority"],
): Promise<string> {
  const run = platform.pool.tasks<typeof compute>(new URL("read-table.js", import.meta.url));
  return platform.cache.ensure(cacheKey(request.fold.dataset, request), signal, async (output, folder, signal) => {
    const dataset = await fetchDataset(platform, request.fold.dataset, folder);
    const workspace = { folder: folder.path, memoryBytes: platform.config.memoryBytes };
    await run("readTable", { ...request, dataset, workspace, output }, { signal, priority });
  });
}

export async function fetchDataset(
  { db }: Platform,
  id: string,
  folder: ScratchFolder,
): Promise<{ path: string; profile: Profile }> {
  const dataset = await db.dataset.findUnique({ where: { id }, select: { profile: true } });
  if (!dataset?.profile) throw new Problem("NOT_FOUND", `There is no dataset ${id}.`);
  return { path: await folder.fetch(keys.parquet(id)), profile: dataset.profile as Profile };
}
