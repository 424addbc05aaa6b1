import type { RunTask } from "../../lib/platform/compute/pool.ts";
import { json, unfinished } from "../../lib/platform/database/client.ts";
import { type Ending, failed, succeeded } from "../../lib/platform/database/ending.ts";
import type { Platform } from "../../lib/platform/platform.ts";
import type { Handler } from "../../lib/platform/queue.ts";
import { Problem, type ProblemData } from "../../lib/problem.ts";
import { type DatasetResource, datasetName } from "../../lib/spec/dataset.ts";
import type { ExperimentSpec } from "../../lib/spec/experiment.ts";
import type { Outcome, Results } from "../../lib/spec/results.ts";
import type * as statistics from "./compute-statistics.ts";

type RunStatistics = RunTask<typeof statistics>;

/** The results of the trials that have finished. */
export async function summarise(
  { db }: Platform,
  run: RunStatistics,
  id: string,
  signal: AbortSignal,
): Promise<Results> {
  const experiment = await db.experiment.findUnique({
    where: { id },
    include: {
      trials: {
        where: { status: { in: ["succeeded", "failed"] } },
        orderBy: { serial: "asc" },
        include: { metrics: true },
      },
      datasets: { select: { dataset: { select: { id: true, options: true, files: true } } } },
    },
  });
  if (!experiment) throw new Problem("NOT_FOUND", `There is no experiment ${id}.`);
  const trials = experiment.trials.map(({ task, treatment, learner, ...trial }) => ({
    task,
    treatment,
    learner,
    error: (trial.error as ProblemData | null) ?? undefined,
    outcome: (trial.outcome as Outcome | null) ?? undefined,
    warnings: trial.warnings as string[],
    metrics: Object.fromEntries(trial.metrics.map(({ name, value }) => [name, value])),
  }));
  const names = experiment.datasets.map(({ dataset }) => [
    dataset.id,
    datasetName(dataset as unknown as DatasetResource),
  ]);
  const input = {
    status: experiment.status,
    spec: experiment.spec as ExperimentSpec,
    datasetNames: Object.fromEntries(names) as Record<string, string>,
    trials,
  };
  return run("buildResults", input, { signal });
}

/** Ends an experiment whose trials have all finished. It has succeeded if any of them has. */
export function concludeHandler(platform: Platform, run: RunStatistics): Handler {
  const { db, changes } = platform;

  async function end(id: string, ending: Ending, results?: Results): Promise<void> {
    const data = { ...ending, results: results && json({ ...results, status: ending.status }) };
    await db.experiment.updateMany({ where: { id, ...unfinished }, data });
    await changes.announce(db, id);
  }

  return {
    concurrency: 1,
    async run({ id }, signal) {
      const results = await summarise(platform, run, id, signal);
      if (results.arms.some((arm) => arm.trials > arm.failed)) {
        const { warnings, failed: count } = await db.experiment.findUniqueOrThrow({ where: { id } });
        const lost = count > 0 ? [`${count} of the trials failed or could not run. Each arm's results say why.`] : [];
        return end(id, succeeded([...(warnings as string[]), ...lost]), results);
      }
      const first = await db.trial.findFirstOrThrow({ where: { experimentId: id }, orderBy: { serial: "asc" } });
      const { reason, detail } = first.error as unknown as ProblemData;
      await end(id, failed(new Problem(reason, `Every trial failed. The first: ${detail}`)), results);
    },
    fail: ({ id }, problem) => end(id, failed(problem)),
  };
}
