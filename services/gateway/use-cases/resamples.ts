import { randomUUID } from "node:crypto";
import { open } from "node:fs/promises";
import type { Readable } from "node:stream";
import type { Sampling } from "../../../lib/contracts/sampling.ts";
import type { ClassCount } from "../../../lib/formats/profile.ts";
import { json, type Resample } from "../../../lib/platform/database/client.ts";
import type { Platform } from "../../../lib/platform/platform.ts";
import { keys } from "../../../lib/platform/store.ts";
import { Problem } from "../../../lib/problem.ts";
import type { ResampleResource, ResampleSpec, RowsFormat } from "../../../lib/spec/resample.ts";
import type { Page } from "../../../lib/spec/resource.ts";
import { namedCounts, type Task } from "../../../lib/spec/task.ts";
import { planResample } from "../planning/plan-resample.ts";
import { type Datasets, explainDeletedDataset } from "./datasets.ts";
import { found, readPage, readWhenFinal, resourceOf } from "./resources.ts";

export class Resamples {
  readonly #platform: Platform;
  readonly #datasets: Datasets;
  readonly #sampling: Sampling;

  constructor(platform: Platform, datasets: Datasets, sampling: Sampling) {
    this.#platform = platform;
    this.#datasets = datasets;
    this.#sampling = sampling;
  }

  async create(request: ResampleSpec): Promise<ResampleResource> {
    const { db, queue, config } = this.#platform;
    const { profile } = await this.#datasets.ready(request.dataset, "dataset");
    const { spec, task, counts } = planResample(request, profile, config);
    const id = randomUUID();
    const data = { id, datasetId: spec.dataset, spec: json(spec), task, before: namedCounts(task, counts) };
    return db
      .$transaction(async (tx) => {
        const row = await tx.resample.create({ data });
        await queue.send(tx, "resample", [{ id, owner: id }]);
        return present(row);
      })
      .catch(explainDeletedDataset);
  }

  get(id: string, waitSeconds: number | undefined, signal: AbortSignal): Promise<ResampleResource> {
    return readWhenFinal(this.#platform.changes, id, waitSeconds, signal, async () => present(await this.#find(id)));
  }

  async list(page: Page): Promise<{ resamples: ResampleResource[]; nextPageToken?: string }> {
    const { rows, nextPageToken } = await readPage(page, (query) => this.#platform.db.resample.findMany(query));
    return { resamples: rows.map(present), nextPageToken };
  }

  async rows(id: string, format: RowsFormat, signal: AbortSignal): Promise<{ sizeBytes: number; stream: Readable }> {
    const row = await this.#find(id);
    if (row.status !== "succeeded")
      throw new Problem("NOT_READY", `The resample has no rows: its status is "${row.status}".`);
    const fold = { dataset: row.datasetId, task: row.task as Task };
    const recipe = (row.spec as ResampleSpec).steps.length > 0 ? keys.recipe(id) : undefined;
    const { file: key } = await this.#sampling.exportRows({ resample: id, fold, recipe, format }, signal);
    // An open file outlives its scratch folder.
    const file = await this.#platform.scratch.use(async (folder) => open(await folder.fetch(key)));
    return { sizeBytes: (await file.stat()).size, stream: file.createReadStream({ highWaterMark: 2 ** 20 }) };
  }

  async delete(id: string): Promise<void> {
    const { db, changes, store } = this.#platform;
    await this.#find(id);
    await db.resample.deleteMany({ where: { id } });
    await changes.announceStop(db, id);
    await Promise.all([store.remove(keys.recipe(id)), store.remove(keys.cache(id))]);
  }

  #find(id: string): Promise<Resample> {
    return found("resample", id, (where) => this.#platform.db.resample.findUnique({ where }));
  }
}

function present(row: Resample): ResampleResource {
  return {
    ...resourceOf(row),
    ...(row.spec as ResampleSpec),
    before: row.before as ClassCount[],
    after: (row.after as ClassCount[] | null) ?? undefined,
  };
}
