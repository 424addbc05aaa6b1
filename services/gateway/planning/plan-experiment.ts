import type { Profile } from "../../../lib/formats/profile.ts";
import { limitVariable } from "../../../lib/limits.ts";
import { sum } from "../../../lib/ml/arrays.ts";
import { foldCount, foldCounts, type Split } from "../../../lib/ml/splits/split.ts";
import type { Trial } from "../../../lib/platform/database/client.ts";
import { Problem, quoteLabels } from "../../../lib/problem.ts";
import type { DatasetEntry, ExperimentRequest, ExperimentSpec, Plan } from "../../../lib/spec/experiment.ts";
import { learnerOf, parametersOf } from "../../../lib/spec/methods.ts";
import { checkAt } from "../../../lib/spec/parse.ts";
import { resolveSpec } from "../../../lib/spec/presets.ts";
import { candidateCount, candidates } from "../../../lib/spec/search.ts";
import { type CountedTask, namedCounts, resolveTask, taskCounts } from "../../../lib/spec/task.ts";
import { type Budget, checkCandidates, planSteps } from "./plan-steps.ts";
import { matchTestDataset } from "./test-dataset.ts";

export interface PlannedExperiment {
  spec: ExperimentSpec;
  tasks: CountedTask[];
  plan: Plan;
}

type Warn = (message: string) => void;

const foldsOf = (spec: ExperimentSpec, entry: DatasetEntry): number => (entry.test ? 1 : foldCount(spec.split));

/** Resolves a request, and refuses all that is bound to fail, from the datasets' profiles alone. */
export function planExperiment(
  request: ExperimentRequest,
  profiles: Map<string, Profile>,
  budget: Budget,
): PlannedExperiment {
  const warnings = new Set<string>();
  const warnOf =
    (index: number): Warn =>
    (message) =>
      void warnings.add(request.datasets.length > 1 ? `datasets[${index}]: ${message}` : message);

  const tasks = request.datasets.map((entry, index) => {
    const profile = profiles.get(entry.id)!;
    const own = resolveTask(profile.classes, entry, ["datasets", index]);
    const test = entry.test === undefined ? undefined : profiles.get(entry.test)!;
    if (entry.test === entry.id)
      warnOf(index)("The test dataset is the training data, so the scores say nothing of new rows.");
    const task = test
      ? checkAt(["datasets", index, "test"], () => matchTestDataset(profile, test, own, entry, warnOf(index)))
      : own;
    return { task, counts: taskCounts(task, profile.classes) };
  });
  const spec = resolveSpec(
    request,
    tasks.map(({ task }) => task),
  );
  const trials = checkSize(spec, budget);

  const folds: Plan["folds"] = [];
  let estimatedMemoryBytes = 0;
  spec.datasets.forEach((entry, index) => {
    const { task, counts } = tasks[index];
    if (!entry.test) checkAt(["split"], () => checkSplit(spec.split, tasks[index], warnOf(index)));
    const sides = entry.test
      ? [{ training: counts, test: taskCounts(task, profiles.get(entry.test)!.classes) }]
      : Array.from({ length: foldCount(spec.split) }, (_, fold) => foldCounts(counts, spec.split, fold));
    for (const [fold, { training, test }] of sides.entries()) {
      folds.push({ dataset: entry.id, fold, training: namedCounts(task, training), test: namedCounts(task, test) });
    }
    // The fold with the smallest class goes first, so that the `k` which a refusal offers suits every fold.
    const distinct = new Map(sides.map(({ training }) => [training.join(), training]));
    const trainings = [...distinct.values()].sort((a, b) => Math.min(...a) - Math.min(...b));
    spec.treatments.forEach(({ name, steps }, place) => {
      try {
        for (const training of trainings) {
          const rows = { profile: profiles.get(entry.id)!, task, counts: training };
          const bytes = planSteps(steps, rows, budget, ["treatments", place, "steps"]);
          estimatedMemoryBytes = Math.max(estimatedMemoryBytes, bytes);
        }
      } catch (error) {
        // The caller can mend a treatment of their own. A preset's is reported in the results, and the rest go on.
        if (request.treatments || !(error instanceof Problem)) throw error;
        warnOf(index)(`The treatment ${name} cannot run. ${error.message}`);
      }
    });
  });
  return { spec, tasks, plan: { spec, trials, folds, estimatedMemoryBytes, warnings: [...warnings] } };
}

/** Gives the number of trials. */
function checkSize(spec: ExperimentSpec, budget: Budget): number {
  const arms = spec.treatments.length * spec.learners.length;
  const trials = sum(spec.datasets.map((entry) => foldsOf(spec, entry))) * spec.repeats * arms;
  if (trials > budget.limits.trials) {
    throw new Problem(
      "LIMIT_EXCEEDED",
      `The experiment has ${trials} trials, and ${limitVariable("trials")} allows ${budget.limits.trials}.`,
    );
  }
  const widestTreatment = Math.max(...spec.treatments.map(({ steps }) => candidateCount(steps)));
  spec.learners.forEach((learner, place) => {
    const own = candidateCount(learner);
    checkCandidates(widestTreatment * own, budget, own > 1 ? ["learners", place] : ["treatments"]);
    for (const settled of candidates(learner))
      checkAt(["learners", place], () => parametersOf(learnerOf(settled), settled));
  });
  return trials;
}

function checkSplit(split: Split, { task, counts }: CountedTask, warn: Warn): void {
  const needed = split.kind === "kfold" ? split.folds : 2;
  const scarce = namedCounts(task, counts).filter(({ count }) => count < needed);
  if (scarce.length === 0) return;
  if (counts.length - scarce.length >= 2) {
    const labels = quoteLabels(scarce.map(({ label }) => label));
    return warn(
      `These classes have fewer than ${needed} rows, so some test folds lack them and leave them out of averages: ${labels}.`,
    );
  }
  const { label, count } = scarce.reduce((a, b) => (b.count > a.count ? b : a));
  const advice = count < 2 ? "No split can both train and test on it." : `At most ${count} folds can each test on it.`;
  throw new Problem(
    "CLASS_TOO_SMALL",
    `Class ${JSON.stringify(label)} has ${count} ${count === 1 ? "row" : "rows"}. ${advice}`,
  );
}

/** In an order that keeps trials which share prepared rows together. */
export function trialsOf(spec: ExperimentSpec): Pick<Trial, "task" | "repeat" | "fold" | "treatment" | "learner">[] {
  const upTo = (count: number): number[] => [...Array(count).keys()];
  return spec.datasets.flatMap((entry, task) =>
    upTo(spec.repeats).flatMap((repeat) =>
      upTo(foldsOf(spec, entry)).flatMap((fold) =>
        spec.treatments.flatMap((_, treatment) =>
          spec.learners.map((_, learner) => ({ task, repeat, fold, treatment, learner })),
        ),
      ),
    ),
  );
}
