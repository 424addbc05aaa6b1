import type { Start } from "../../lib/folds/fold.ts";
import { sum } from "../../lib/ml/arrays.ts";
import { type MetricName, metrics } from "../../lib/ml/metrics/registry.ts";
import { deriveSeed } from "../../lib/ml/random.ts";
import { foldCount, innerSplit } from "../../lib/ml/splits/split.ts";
import { Problem } from "../../lib/problem.ts";
import { learnerOf } from "../../lib/spec/methods.ts";
import { candidates, findSearches } from "../../lib/spec/search.ts";
import type { FitSummary, Judgement } from "./compute.ts";
import { treat } from "./treat.ts";
import { type Arm, trainingTasks, type Workbench } from "./workbench.ts";

export interface Goal {
  metric: MetricName;
  tuneDecision: boolean;
  /** The class counts of the training rows. */
  counts: number[];
}

/** A fitted learner. `path` is a pack of its `Model`, and of its scores on any validation rows. */
interface Fit extends FitSummary {
  path: string;
}

export interface Choice {
  /** The arm with its searches and its number of rounds settled. */
  arm: Arm;
  fits: Fit[];
  judgement: Judgement;
  warnings: string[];
}

/**
 * The one procedure for fitting an arm. If anything needs validation, rows are set aside for it before any step runs.
 * After a single cut, the best candidate's learner is the model; after inner folds, it is fitted again on all rows.
 * Either way, calibration and the decision rule come from the validation scores.
 */
export async function fitArm(bench: Workbench, start: Start, arm: Arm, goal: Goal): Promise<Fit & { arm: Arm }> {
  if (!goal.tuneDecision && isSettled(arm)) return { ...(await fit(bench, start, arm)), arm };

  return withBestCandidate(bench, start, arm, goal, async (choice) => {
    const final = choice.fits.length === 1 ? choice.fits[0] : await fit(bench, start, choice.arm);
    const path = bench.folder.newFile();
    const assembly = { fit: final.path, judgement: choice.judgement, output: path };
    await trainingTasks(bench.platform)("assemble", assembly, { signal: bench.signal, priority: "next" });
    return { ...final, path, arm: choice.arm, warnings: [...choice.warnings, ...final.warnings] };
  });
}

/** Whether an arm leaves nothing to a search or to early stopping. */
export function isSettled(arm: Arm): boolean {
  const { roundsParameter } = learnerOf(arm.learner);
  const stopsEarly = roundsParameter !== undefined && arm.learner[roundsParameter] === undefined;
  return !stopsEarly && findSearches(arm).length === 0;
}

/**
 * Tries each candidate on inner validation rows, and hands the best to `use`: of equals, the first. A candidate that is
 * refused, there or in `use`, gives way to the next.
 */
export async function withBestCandidate<T>(
  bench: Workbench,
  start: Start,
  arm: Arm,
  goal: Goal,
  use: (choice: Choice) => Promise<T>,
): Promise<T> {
  const refusals: Problem[] = [];
  const leaveOut = (error: unknown): undefined => {
    if (!(error instanceof Problem) || error.reason === "CRASHED") throw error;
    refusals.push(error);
  };
  const choices: Choice[] = [];
  for (const candidate of candidates(arm)) {
    const choice = await validate(bench, start, candidate, goal).catch(leaveOut);
    if (choice) choices.push(choice);
  }
  const sign = metrics[goal.metric].higherIsBetter ? 1 : -1;
  const merit = ({ judgement: { value } }: Choice): number => (value === null ? -Number.MAX_VALUE : sign * value);
  for (const choice of choices.sort((a, b) => merit(b) - merit(a))) {
    const leftOut = refusals.map(({ message }) => `A candidate of the search was left out. ${message}`);
    const result = await use({ ...choice, warnings: [...choice.warnings, ...leftOut] }).catch(leaveOut);
    if (result !== undefined) return result;
  }
  throw refusals[0];
}

async function validate(bench: Workbench, start: Start, arm: Arm, goal: Goal): Promise<Choice> {
  const split = innerSplit(goal.counts);
  const seed = deriveSeed(start.seed, "validation");
  const fits = await allOrFirstError(
    Array.from({ length: foldCount(split) }, (_, index) =>
      fit(bench, { ...start, inner: { split, index, seed } }, arm),
    ),
  );
  const request = { fits: fits.map(({ path }) => path), metric: goal.metric, tuneDecision: goal.tuneDecision };
  const judgement = await trainingTasks(bench.platform)("judge", request, { signal: bench.signal, priority: "next" });

  const { roundsParameter } = learnerOf(arm.learner);
  const rounds = Math.round(sum(fits.map((one) => one.rounds)) / fits.length);
  const learner = roundsParameter
    ? { ...arm.learner, [roundsParameter]: arm.learner[roundsParameter] ?? rounds }
    : arm.learner;
  const warnings =
    fits.length > 1 ? fits.flatMap((one) => one.warnings.map((text) => `In an inner fold: ${text}`)) : [];
  return { arm: { ...arm, learner }, fits, judgement, warnings };
}

/** Unlike `Promise.all`, it leaves nothing running, and which error it throws does not depend on timing. */
async function allOrFirstError<T>(promises: Promise<T>[]): Promise<T[]> {
  return (await Promise.allSettled(promises)).map((outcome) => {
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  });
}

async function fit(bench: Workbench, start: Start, arm: Arm): Promise<Fit> {
  const files = await treat(bench, start, arm);
  const path = bench.folder.newFile();
  const request = { files, learner: arm.learner, output: path };
  return { ...(await trainingTasks(bench.platform)("fit", request, { signal: bench.signal })), path };
}
