import type { DatasetOptions } from "../../lib/formats/options.ts";
import { json, unfinished } from "../../lib/platform/database/client.ts";
import { type Ending, failed, succeeded } from "../../lib/platform/database/ending.ts";
import type { Platform } from "../../lib/platform/platform.ts";
import type { Handler } from "../../lib/platform/queue.ts";
import { keys } from "../../lib/platform/store.ts";
import type { UploadedFile } from "../../lib/spec/dataset.ts";
import { fileTasks } from "./tasks.ts";

/** Turns a dataset's uploaded files into its Parquet file and its profile. */
export function ingestHandler({ db, changes, store, scratch, pool, config }: Platform): Handler {
  async function end(id: string, data: Ending & { profile?: ReturnType<typeof json> }): Promise<void> {
    await db.dataset.updateMany({ where: { id, ...unfinished }, data });
    // Nothing is kept of a file that was refused, or of a dataset that was deleted meanwhile.
    if ((await db.dataset.count({ where: { id, status: "succeeded" } })) === 0) await store.remove(keys.dataset(id));
    await changes.announce(db, id);
  }

  async function ingest(id: string, signal: AbortSignal): Promise<void> {
    const [dataset] = await db.dataset.updateManyAndReturn({
      where: { id, ...unfinished },
      data: { status: "running" },
    });
    if (!dataset) return;
    const ending = await scratch.use(async (folder) => {
      const fetchPart = async (wanted: UploadedFile["part"]): Promise<{ name: string; path: string } | undefined> => {
        const file = (dataset.files as UploadedFile[]).find(({ part }) => part === wanted);
        return file && { name: file.name, path: await folder.fetch(keys.upload(id, file.part)) };
      };
      const request = {
        file: (await fetchPart("file"))!,
        labels: await fetchPart("labels"),
        options: dataset.options as DatasetOptions,
        limits: config.limits,
        output: folder.newFile(),
        workspace: { folder: folder.path, memoryBytes: config.memoryBytes },
      };
      const { profile, warnings } = await fileTasks(pool)("ingestUpload", request, { signal, priority: "now" });
      await store.put(keys.parquet(id), request.output);
      return { ...succeeded(warnings), profile: json(profile) };
    });
    await end(id, ending);
  }

  return {
    concurrency: config.threads,
    run: ({ id }, signal) => changes.unlessStopped(id, signal, (signal) => ingest(id, signal)),
    fail: ({ id }, problem) => end(id, failed(problem)),
  };
}
