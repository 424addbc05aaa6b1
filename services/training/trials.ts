import { randomUUID } from "node:crypto";
import type { Evaluation } from "../../lib/contracts/evaluation.ts";
import type { Sampling } from "../../lib/contracts/sampling.ts";
import { trialRows } from "../../lib/folds/fold.ts";
import { foldCounts } from "../../lib/ml/splits/split.ts";
import { json, type Trial, unfinished } from "../../lib/platform/database/client.ts";
import { type Ending, failed, succeeded } from "../../lib/platform/database/ending.ts";
import type { Platform } from "../../lib/platform/platform.ts";
import type { Handler, Work } from "../../lib/platform/queue.ts";
import { keys } from "../../lib/platform/store.ts";
import type { ExperimentSpec } from "../../lib/spec/experiment.ts";
import type { Outcome, Score } from "../../lib/spec/results.ts";
import { type CountedTask, namedCounts } from "../../lib/spec/task.ts";
import { fitArm } from "./fit-arm.ts";
import type { Workbench } from "./workbench.ts";

interface TrialResult {
  ending: Ending;
  outcome?: Outcome;
  metrics?: Score["metrics"];
}

export function trialHandler(platform: Platform, sampling: Sampling, evaluation: Evaluation): Handler {
  const { db, changes, scratch, config } = platform;

  async function run(work: Work, signal: AbortSignal): Promise<void> {
    const [trial] = await db.trial.updateManyAndReturn({
      where: { id: work.id, ...unfinished },
      data: { status: "running" },
    });
    const experiment = trial && (await db.experiment.findUnique({ where: { id: work.owner } }));
    if (!experiment) return;
    if (experiment.status === "queued") {
      await db.experiment.updateMany({ where: { id: work.owner, status: "queued" }, data: { status: "running" } });
      await changes.announce(db, work.owner);
    }
    const spec = experiment.spec as ExperimentSpec;
    const task = (experiment.tasks as unknown as CountedTask[])[trial.task];
    const result = await scratch.use((folder) =>
      runTrial({ platform, sampling, folder, signal }, evaluation, spec, task, trial),
    );
    await record(platform, work, result);
  }

  return {
    // More trials than threads, so that the pool has work while some wait for the database or for shared rows.
    concurrency: 2 * config.threads,
    run: (work, signal) => changes.unlessStopped(work.owner, signal, (signal) => run(work, signal)),
    fail: (work, problem) => record(platform, work, { ending: failed(problem) }),
  };
}

async function runTrial(
  bench: Workbench,
  evaluation: Evaluation,
  spec: ExperimentSpec,
  { task, counts }: CountedTask,
  trial: Trial,
): Promise<TrialResult> {
  const { store } = bench.platform;
  const { start, test } = trialRows(spec, spec.datasets[trial.task], task, trial);
  const { cut } = start.fold;
  const fitted = await fitArm(
    bench,
    start,
    { steps: spec.treatments[trial.treatment].steps, learner: spec.learners[trial.learner] },
    {
      metric: spec.metric,
      tuneDecision: spec.decision.kind === "tuned",
      counts: cut ? foldCounts(counts, cut.split, cut.index).training : counts,
    },
  );

  const model = keys.cache(start.fold.dataset, randomUUID());
  await store.put(model, fitted.path, { disposable: true });
  const { metrics, warnings, ...score } = await evaluation
    .score({ model, fold: test }, bench.signal)
    .finally(() => store.remove(model));
  return {
    ending: succeeded([...fitted.warnings, ...warnings]),
    outcome: {
      ...score,
      chosen: fitted.arm,
      trainedOn: namedCounts(task, fitted.trainedCounts),
      fitSeconds: fitted.seconds,
    },
    metrics,
  };
}

/** Writes a trial's result and counts it, once however often it is run. The last one hands over to evaluation. */
async function record({ db, queue, changes }: Platform, { id, owner }: Work, result: TrialResult): Promise<void> {
  await db.$transaction(async (tx) => {
    // Cancelling and deleting lock the experiment before its trials too, so none of the three can deadlock.
    await tx.$executeRaw`SELECT FROM "Experiment" WHERE id = ${owner} FOR NO KEY UPDATE`;
    const data = { ...result.ending, outcome: result.outcome && json(result.outcome) };
    if ((await tx.trial.updateMany({ where: { id, ...unfinished }, data })).count === 0) return;
    const values = Object.entries(result.metrics ?? {});
    await tx.metric.createMany({ data: values.map(([name, value]) => ({ trialId: id, name, value })) });
    const { done, total } = await tx.experiment.update({
      where: { id: owner },
      data: { done: { increment: 1 }, failed: { increment: result.outcome ? 0 : 1 } },
      select: { done: true, total: true },
    });
    if (done === total) await queue.send(tx, "conclude", [{ id: owner, owner }]);
    await changes.announce(tx, owner);
  });
}
