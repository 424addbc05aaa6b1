import { randomUUID } from "node:crypto";
import type { Evaluation } from "../../../lib/contracts/evaluation.ts";
import type { Profile } from "../../../lib/formats/profile.ts";
import { type Experiment, json, unfinished } from "../../../lib/platform/database/client.ts";
import { cancelled } from "../../../lib/platform/database/ending.ts";
import type { Platform } from "../../../lib/platform/platform.ts";
import type { ExperimentRequest, ExperimentResource, ExperimentSpec, Plan } from "../../../lib/spec/experiment.ts";
import { isFinal, type Page } from "../../../lib/spec/resource.ts";
import type { Outcome, Results, TrialResource } from "../../../lib/spec/results.ts";
import { type PlannedExperiment, planExperiment, trialsOf } from "../planning/plan-experiment.ts";
import { type Datasets, explainDeletedDataset } from "./datasets.ts";
import { found, readPage, readWhenFinal, resourceOf, workOf } from "./resources.ts";

const omit = { results: true, tasks: true } as const;
type Row = Omit<Experiment, keyof typeof omit>;

export class Experiments {
  readonly #platform: Platform;
  readonly #datasets: Datasets;
  readonly #evaluation: Evaluation;

  constructor(platform: Platform, datasets: Datasets, evaluation: Evaluation) {
    this.#platform = platform;
    this.#datasets = datasets;
    this.#evaluation = evaluation;
  }

  async validate(request: ExperimentRequest): Promise<Plan> {
    return (await this.#plan(request)).plan;
  }

  /** The experiment, its trials and their jobs are stored together or not at all. */
  async create(request: ExperimentRequest): Promise<ExperimentResource> {
    const { db, queue } = this.#platform;
    const { spec, tasks, plan } = await this.#plan(request);
    const id = randomUUID();
    const trials = trialsOf(spec).map((trial, serial) => ({ ...trial, id: randomUUID(), experimentId: id, serial }));
    const datasetIds = new Set(spec.datasets.flatMap((entry) => [entry.id, entry.test ?? entry.id]));
    const data = { id, spec: json(spec), tasks: json(tasks), total: trials.length, warnings: plan.warnings };
    return db
      .$transaction(async (tx) => {
        const row = await tx.experiment.create({ data, omit });
        await tx.experimentDataset.createMany({
          data: [...datasetIds].map((datasetId) => ({ experimentId: id, datasetId })),
        });
        await tx.trial.createMany({ data: trials });
        await queue.send(
          tx,
          "trials-cpu",
          trials.map((trial) => ({ id: trial.id, owner: id })),
        );
        return present(row);
      })
      .catch(explainDeletedDataset);
  }

  get(id: string, waitSeconds: number | undefined, signal: AbortSignal): Promise<ExperimentResource> {
    return readWhenFinal(this.#platform.changes, id, waitSeconds, signal, async () => present(await this.#find(id)));
  }

  /** The experiment now, and after each change, until its status is final. */
  async *watch(id: string, signal: AbortSignal): AsyncGenerator<ExperimentResource> {
    for await (const _ of this.#platform.changes.watch(id, signal)) {
      const experiment = present(await this.#find(id));
      yield experiment;
      if (isFinal(experiment.status)) return;
    }
  }

  async list(page: Page): Promise<{ experiments: ExperimentResource[]; nextPageToken?: string }> {
    const { rows, nextPageToken } = await readPage(page, (query) =>
      this.#platform.db.experiment.findMany({ ...query, omit }),
    );
    return { experiments: rows.map(present), nextPageToken };
  }

  async trials(id: string, page: Page): Promise<{ trials: TrialResource[]; nextPageToken?: string }> {
    const spec = (await this.#find(id)).spec as ExperimentSpec;
    const { rows, nextPageToken } = await readPage(page, (query) =>
      this.#platform.db.trial.findMany({
        ...query,
        where: { ...query.where, experimentId: id },
        include: { metrics: true },
      }),
    );
    const trials = rows.map((row) => ({
      ...workOf(row),
      dataset: spec.datasets[row.task].id,
      task: row.task,
      treatment: spec.treatments[row.treatment].name,
      learner: spec.learners[row.learner].name,
      repeat: row.repeat,
      fold: row.fold,
      metrics: row.outcome ? Object.fromEntries(row.metrics.map(({ name, value }) => [name, value])) : undefined,
      ...(row.outcome as Outcome | null),
    }));
    return { trials, nextPageToken };
  }

  async results(id: string, signal: AbortSignal): Promise<Results> {
    const { db } = this.#platform;
    const { results } = await found("experiment", id, (where) =>
      db.experiment.findUnique({ where, select: { results: true } }),
    );
    return (results as Results | null) ?? this.#evaluation.summarise({ experiment: id }, signal);
  }

  /** Stops the running trials and drops the waiting ones. Finished trials stay, and so does a final status. */
  async cancel(id: string): Promise<ExperimentResource> {
    const { db, queue, changes } = this.#platform;
    if (!isFinal((await this.#find(id)).status)) {
      await db.$transaction(async (tx) => {
        await tx.experiment.updateMany({ where: { id, ...unfinished }, data: cancelled() });
        await tx.trial.updateMany({ where: { experimentId: id, ...unfinished }, data: cancelled() });
        await changes.announceStop(tx, id);
      });
      await queue.withdraw("trials-cpu", id);
    }
    return present(await this.#find(id));
  }

  async delete(id: string): Promise<void> {
    await this.cancel(id);
    await this.#platform.db.experiment.deleteMany({ where: { id } });
  }

  async #plan(request: ExperimentRequest): Promise<PlannedExperiment> {
    const profiles = new Map<string, Profile>();
    for (const [index, entry] of request.datasets.entries()) {
      for (const field of ["id", "test"] as const) {
        const id = entry[field];
        if (id === undefined || profiles.has(id)) continue;
        profiles.set(id, (await this.#datasets.ready(id, `datasets[${index}].${field}`)).profile);
      }
    }
    return planExperiment(request, profiles, this.#platform.config);
  }

  #find(id: string): Promise<Row> {
    return found("experiment", id, (where) => this.#platform.db.experiment.findUnique({ where, omit }));
  }
}

function present(row: Row): ExperimentResource {
  return {
    ...resourceOf(row),
    spec: row.spec as ExperimentSpec,
    progress: { done: row.done, failed: row.failed, total: row.total },
  };
}
