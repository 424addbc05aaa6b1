import { randomUUID } from "node:crypto";
import type { DatasetOptions } from "../../../lib/formats/options.ts";
import type { Profile } from "../../../lib/formats/profile.ts";
import { breaksForeignKey, type Dataset, json } from "../../../lib/platform/database/client.ts";
import type { Platform } from "../../../lib/platform/platform.ts";
import { keys } from "../../../lib/platform/store.ts";
import { Problem } from "../../../lib/problem.ts";
import { type DatasetResource, datasetName, type UploadedFile } from "../../../lib/spec/dataset.ts";
import type { Page } from "../../../lib/spec/resource.ts";
import { found, readPage, readWhenFinal, resourceOf } from "./resources.ts";

/** An upload that has arrived whole, in a scratch folder. */
export type ReceivedFile = UploadedFile & { path: string };

export class Datasets {
  readonly #platform: Platform;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  async create(options: DatasetOptions, received: ReceivedFile[]): Promise<DatasetResource> {
    const { db, queue, store } = this.#platform;
    const id = randomUUID();
    try {
      for (const { part, path } of received) await store.put(keys.upload(id, part), path);
      const files = received.map(({ path: _path, ...file }) => file);
      return await db.$transaction(async (tx) => {
        const row = await tx.dataset.create({ data: { id, options: json(options), files } });
        await queue.send(tx, "ingest", [{ id, owner: id }]);
        return present(row);
      });
    } catch (error) {
      await store.remove(keys.dataset(id));
      throw error;
    }
  }

  /** A new dataset from another's files, with other roles or other ways of reading. */
  async derive(sourceId: string, given: DatasetOptions): Promise<DatasetResource> {
    const { row, profile } = await this.ready(sourceId, "source");
    const { name: _name, ...inherited } = row.options as DatasetOptions;
    if (given.label !== undefined && given.label !== profile.label) {
      // What was said of the old label column, or of the new one as a feature, no longer holds.
      delete inherited.labelMap;
      for (const role of ["ignore", "categorical"] as const)
        inherited[role] &&= inherited[role].filter((name) => name !== given.label);
    }
    return this.#platform.scratch.use(async (folder) => {
      const files = (row.files as UploadedFile[]).map(async (file) => ({
        ...file,
        path: await folder.fetch(keys.upload(sourceId, file.part)),
      }));
      return this.create({ ...inherited, ...given }, await Promise.all(files));
    });
  }

  get(id: string, waitSeconds: number | undefined, signal: AbortSignal): Promise<DatasetResource> {
    return readWhenFinal(this.#platform.changes, id, waitSeconds, signal, async () => present(await this.#find(id)));
  }

  async list(page: Page): Promise<{ datasets: DatasetResource[]; nextPageToken?: string }> {
    const { rows, nextPageToken } = await readPage(page, (query) => this.#platform.db.dataset.findMany(query));
    return { datasets: rows.map(present), nextPageToken };
  }

  async delete(id: string): Promise<void> {
    const { db, changes, store } = this.#platform;
    await this.#find(id);
    await db.dataset.deleteMany({ where: { id } }).catch(async (error: unknown) => {
      if (!breaksForeignKey(error)) throw error;
      const experiments = await db.experimentDataset.findMany({ where: { datasetId: id }, take: 5 });
      const resamples = await db.resample.findMany({ where: { datasetId: id }, select: { id: true }, take: 5 });
      const users = [
        ...experiments.map((use) => `/experiments/${use.experimentId}`),
        ...resamples.map((use) => `/resamples/${use.id}`),
      ];
      throw new Problem("IN_USE", `The dataset is in use. First delete what uses it, such as ${users.join(", ")}.`);
    });
    await changes.announceStop(db, id);
    await Promise.all([store.remove(keys.dataset(id)), store.remove(keys.cache(id))]);
  }

  /** A dataset that the request field `path` names, which must have been read successfully. */
  async ready(id: string, path: string): Promise<{ row: Dataset; profile: Profile }> {
    const row = await this.#find(id, path);
    if (row.profile) return { row, profile: row.profile as Profile };
    const advice =
      row.status === "failed" ? present(row).error?.detail : `Wait for it with GET /datasets/${id}?wait=60.`;
    throw new Problem("NOT_READY", `The status of dataset ${id} is "${row.status}". ${advice}`, path);
  }

  #find(id: string, path?: string): Promise<Dataset> {
    return found("dataset", id, (where) => this.#platform.db.dataset.findUnique({ where }), path);
  }
}

function present(row: Dataset): DatasetResource {
  const profile = (row.profile as Profile | null) ?? undefined;
  const counts = profile?.classes.map(({ count }) => count);
  const upload = { options: row.options as DatasetOptions, files: row.files as UploadedFile[] };
  return {
    ...resourceOf(row),
    name: datasetName(upload),
    ...upload,
    ...profile,
    imbalanceRatio: counts && Math.max(...counts) / Math.min(...counts),
  };
}

/** For the rejection of a write that refers to datasets which were there a moment ago. */
export function explainDeletedDataset(error: unknown): never {
  throw breaksForeignKey(error) ? new Problem("NOT_FOUND", "A dataset of this request has just been deleted.") : error;
}
