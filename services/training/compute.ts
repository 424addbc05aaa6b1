// Runs in a compute process.
import { applyStep, type OpenRows, openRows, type RowFiles, type StepCall } from "../../lib/folds/open-rows.ts";
import { sum } from "../../lib/ml/arrays.ts";
import { fitCalibration, priorCalibration } from "../../lib/ml/decisions/calibration.ts";
import { argmaxDecision, tuneDecision } from "../../lib/ml/decisions/decision.ts";
import { predict } from "../../lib/ml/decisions/predict.ts";
import type { Scored } from "../../lib/ml/decisions/scored.ts";
import type { FittedLearner } from "../../lib/ml/learners/learner.ts";
import { measure } from "../../lib/ml/metrics/evaluate.ts";
import type { MetricName } from "../../lib/ml/metrics/registry.ts";
import type { Model } from "../../lib/ml/model.ts";
import { scoreRows } from "../../lib/ml/onnx/score.ts";
import type { Threads } from "../../lib/ml/parallel/threads.ts";
import { deriveSeed } from "../../lib/ml/random.ts";
import { classCounts, type Rows } from "../../lib/ml/table/rows.ts";
import type { Host } from "../../lib/platform/compute/protocol.ts";
import { readPack, writePack } from "../../lib/platform/pack.ts";
import { Problem, quoteLabels } from "../../lib/problem.ts";
import { type LearnerSpec, learnerOf, parametersOf } from "../../lib/spec/methods.ts";

/** A model that undoes resampling by the class counts alone and decides as its learner does. */
type FitPack = Model & { validation?: Scored };

export interface FitSummary {
  rounds: number;
  trainedCounts: number[];
  seconds: number;
  warnings: string[];
}

export async function fit(
  request: { files: RowFiles; learner: LearnerSpec; output: string },
  { threads }: Host,
): Promise<FitSummary> {
  const opened = await openRows(request.files);
  const { rows, validation, realCounts, warnings } = opened;
  const startedMs = performance.now();
  const { onnx, rounds } = await fitLearner(request.learner, opened, learnerSeed(request.files, "learner"), threads);
  const seconds = (performance.now() - startedMs) / 1000;

  const trainedCounts = classCounts(rows);
  const calibration = priorCalibration(trainedCounts, realCounts);
  const pack: FitPack = {
    summary: { features: rows.encoding.map(({ name }) => name) },
    encoding: rows.encoding,
    onnx,
    calibration,
    decision: argmaxDecision(calibration),
    validation: validation && {
      scores: await scoreRows(onnx, validation, threads),
      labels: validation.recipe.labels,
      classes: rows.table.classes,
    },
  };
  await writePack(request.output, pack);
  return { rounds, trainedCounts, seconds, warnings };
}

export async function runLearnerStep(call: StepCall & { learner: LearnerSpec }, { threads }: Host): Promise<void> {
  const opened = await openRows(call.files);
  const learnerOutputs = async (rows: Rows): Promise<Float64Array> => {
    const { onnx } = await fitLearner(
      call.learner,
      { ...opened, rows },
      learnerSeed(call.files, call.position),
      threads,
    );
    const zeros = rows.table.classes.names.map(() => 0);
    const scores = await scoreRows(onnx, rows, threads);
    return predict(scores, zeros.length, { slope: 1, biases: zeros }, { offsets: zeros }).probabilities;
  };
  await applyStep(call, opened, { threads, learnerOutputs });
}

/** The treatment is no part of it, so that arms on one fold start from the same weights and differ by treatment alone. */
function learnerSeed({ start }: RowFiles, use: string | number): number {
  return deriveSeed(start.seed, start.inner?.index ?? "outer", use);
}

function fitLearner(
  spec: LearnerSpec,
  { rows, validation, warnings }: OpenRows,
  seed: number,
  threads: Threads,
): Promise<FittedLearner> {
  const counts = classCounts(rows);
  const gone = rows.table.classes.names.filter((_, label) => counts[label] === 0);
  if (counts.length - gone.length < 2) {
    const detail = `No training rows are left of ${quoteLabels(gone)}, so there are not two classes to tell apart.`;
    throw new Problem("NOT_APPLICABLE", detail);
  }
  const learner = learnerOf(spec);
  const warn = (message: string): void => void warnings.push(message);
  return learner.fit(rows, validation, parametersOf(learner, spec), { seed, threads, warn });
}

export interface Judgement extends Pick<Model, "calibration" | "decision"> {
  /** The metric on the validation rows, or null if they cannot define it. */
  value: number | null;
}

/** Fits calibration and the decision rule on the pooled validation scores of one candidate's fits. */
export async function judge(request: {
  fits: string[];
  metric: MetricName;
  tuneDecision: boolean;
}): Promise<Judgement> {
  const packs = await Promise.all(request.fits.map((path) => readPack<Required<FitPack>>(path)));
  const parts = packs.map(({ validation }) => validation);
  const pooled: Scored = {
    scores: join(
      Float32Array,
      parts.map(({ scores }) => scores),
    ),
    labels: join(
      Int32Array,
      parts.map(({ labels }) => labels),
    ),
    classes: parts[0].classes,
  };
  const calibration = fitCalibration(pooled, packs[0].calibration);
  const decision = request.tuneDecision
    ? tuneDecision(pooled, calibration, request.metric)
    : argmaxDecision(calibration);
  return { calibration, decision, value: measure(request.metric, pooled, calibration, decision) };
}

function join<T extends Float32Array | Int32Array>(Kind: new (length: number) => T, parts: ArrayLike<number>[]): T {
  const joined = new Kind(sum(parts.map(({ length }) => length)));
  parts.reduce((offset, part) => (joined.set(part, offset), offset + part.length), 0);
  return joined;
}

export async function assemble({
  fit: path,
  judgement,
  output,
}: {
  fit: string;
  judgement: Judgement;
  output: string;
}): Promise<void> {
  const { summary, encoding, onnx } = await readPack<FitPack>(path);
  const model: Model = { summary, encoding, onnx, calibration: judgement.calibration, decision: judgement.decision };
  await writePack(output, model);
}
