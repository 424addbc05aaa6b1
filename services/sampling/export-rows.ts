import type { samplingContract } from "../../lib/contracts/sampling.ts";
import { cachedTable, fetchDataset } from "../../lib/folds/tables.ts";
import type { Platform } from "../../lib/platform/platform.ts";
import type { Request } from "../../lib/platform/rpc/contract.ts";
import { keys } from "../../lib/platform/store.ts";
import { fileTasks } from "./tasks.ts";

/** Writes a recipe's rows to a file in the cache. */
export async function exportRows(
  platform: Platform,
  request: Request<typeof samplingContract, "exportRows">,
  signal: AbortSignal,
): Promise<{ file: string }> {
  const { resample, fold, format } = request;
  const file = await platform.cache.ensure(keys.cache(resample, format), signal, async (output, folder, signal) => {
    const call = {
      recipe: request.recipe && (await folder.fetch(request.recipe)),
      table: await folder.fetch(await cachedTable(platform, { fold, side: "training" }, signal, "now")),
      dataset: await fetchDataset(platform, fold.dataset, folder),
      workspace: { folder: folder.path, memoryBytes: platform.config.memoryBytes },
    };
    await fileTasks(platform.pool)("writeRows", { ...call, format, output }, { signal, priority: "now" });
  });
  return { file };
}
