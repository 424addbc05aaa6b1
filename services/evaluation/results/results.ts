import { metrics } from "../../../lib/ml/metrics/registry.ts";
import { foldCount, type Split } from "../../../lib/ml/splits/split.ts";
import { friedman } from "../../../lib/ml/statistics/friedman.ts";
import { Problem } from "../../../lib/problem.ts";
import type { ExperimentSpec } from "../../../lib/spec/experiment.ts";
import type { Status } from "../../../lib/spec/resource.ts";
import type { ArmResult, Results } from "../../../lib/spec/results.ts";
import { type ArmDesign, type FinishedTrial, summariseArm } from "./arms.ts";
import { armName, verdictOf } from "./verdict.ts";

export interface ResultsInput {
  status: Status;
  spec: ExperimentSpec;
  datasetNames: Record<string, string>;
  trials: FinishedTrial[];
}

export function buildResults({ status, spec, datasetNames, trials }: ResultsInput): Results {
  const trialsOfArm = new Map<string, FinishedTrial[]>();
  for (const trial of trials) {
    const key = [trial.task, trial.treatment, trial.learner].join();
    if (!trialsOfArm.get(key)?.push(trial)) trialsOfArm.set(key, [trial]);
  }
  const armsByTask = spec.datasets.map((entry, task) => {
    const design = designOf(entry.test ? undefined : spec.split, spec.repeats);
    return spec.treatments.flatMap((treatment, i) =>
      spec.learners.map((learner, j) => ({
        dataset: entry.id,
        task,
        treatment: treatment.name,
        learner: learner.name,
        ...summariseArm(trialsOfArm.get([task, i, j].join()) ?? [], design),
      })),
    );
  });
  const comparison = compareArms(spec, armsByTask);
  const verdict = verdictOf(spec, armsByTask, comparison, datasetNames);
  return { status, metric: spec.metric, arms: armsByTask.flat(), comparison, verdict };
}

/** With no split, there is a separate test dataset, and trials differ by their random draws alone. */
function designOf(split: Split | undefined, repeats: number): ArmDesign {
  if (!split) return { plannedTrials: repeats, testToTrainRatio: 0 };
  const testShare = split.kind === "kfold" ? 1 / split.folds : split.testShare;
  return { plannedTrials: repeats * foldCount(split), testToTrainRatio: testShare / (1 - testShare) };
}

const MAX_RANKED_ARMS = 200;

/** Folds of one dataset share rows, so they are no independent blocks: only datasets are ranked over. */
function compareArms(spec: ExperimentSpec, armsByTask: ArmResult[][]): Results["comparison"] {
  if (armsByTask.length < 2) return { excluded: [], reason: "Rank tests need two or more datasets." };
  if (armsByTask[0].length > MAX_RANKED_ARMS)
    return { excluded: [], reason: `Rank tests take at most ${MAX_RANKED_ARMS} arms a dataset.` };
  try {
    return friedman({
      methods: armsByTask[0].map((arm) => armName(spec, arm)),
      scores: armsByTask.map((arms) =>
        arms.map((arm) => (arm.status === "succeeded" ? arm.metrics[spec.metric].mean : null)),
      ),
      higherIsBetter: metrics[spec.metric].higherIsBetter,
      alpha: 0.05,
    });
  } catch (error) {
    if (error instanceof Problem) return { excluded: [], reason: error.message };
    throw error;
  }
}
