import { expect, test } from "vitest";
import { fitCalibration, priorCalibration } from "#lib/ml/decisions/calibration";
import { argmaxDecision, tuneDecision, tunedMetric } from "#lib/ml/decisions/decision";
import { predict } from "#lib/ml/decisions/predict";
import { measure } from "#lib/ml/metrics/evaluate";
import { metricNames } from "#lib/ml/metrics/registry";
import { binary, classesOf, expectClose, gaussianScores, identity, scoredOf, untuned, zeros } from "./scores.ts";

const trueCalibration = (counts: number[]) => priorCalibration(zeros(counts.length).fill(1), counts);
/** The served probability above which class 1 is predicted. */
const thresholdOf = ({ offsets }) => 1 / (1 + Math.exp(offsets[1] - offsets[0]));

test("the argmax decision ignores the calibration, and ties go to the lowest class", () => {
  const calibration = { slope: 0.3, biases: [0.1, -7.7, 2.3] };
  const scores = Float32Array.from([1, 2, 0, 5, 5, 5, 0, 3, 3, 0, 0, 1e-30]);
  expect([...predict(scores, 3, calibration, argmaxDecision(calibration)).predicted]).toEqual([1, 0, 1, 2]);
});

test("offsets set a threshold on the served probability, and leave that probability alone", () => {
  const calibration = priorCalibration([10, 10], [990, 10]);
  const at = (threshold) => predict(new Float32Array(2), 2, calibration, { offsets: [0, Math.log(1 / threshold - 1)] });
  expect([at(0.009).predicted[0], at(0.011).predicted[0]]).toEqual([1, 0]);
  expectClose(at(0.009).probabilities, [0.99, 0.01]);
});

test("on true probabilities, each metric gets its Bayes threshold", () => {
  const counts = [19_000, 1000];
  const [validation, calibration] = [gaussianScores(counts, 1.5, 1), trueCalibration(counts)];
  const tuned = (metric) => tuneDecision(validation, calibration, metric);
  expect(thresholdOf(tuned("accuracy"))).toBeCloseTo(0.5, 6);
  expect(thresholdOf(tuned("balancedAccuracy"))).toBeCloseTo(0.05, 2);
  expect(thresholdOf(tuned("gMean"))).toBeCloseTo(0.05, 2);
  const bestF1 = measure("f1", validation, calibration, tuned("f1"))!;
  expect(Math.abs(thresholdOf(tuned("f1")) - bestF1 / 2)).toBeLessThan(0.02);
});

test("the threshold is the same whichever index the positive class has", () => {
  const validation = gaussianScores([3000, 150], 1.5, 2);
  const mirrored = {
    scores: validation.scores.map((_, cell) => validation.scores[cell ^ 1]),
    labels: validation.labels.map((label) => 1 - label),
    classes: classesOf(2, 0),
  };
  const threshold = thresholdOf(tuneDecision(validation, trueCalibration([3000, 150]), "f1"));
  expect(1 - thresholdOf(tuneDecision(mirrored, trueCalibration([150, 3000]), "f1"))).toBeCloseTo(threshold, 5);
});

test("three lucky positives do not drag the threshold up to themselves", () => {
  const validation = gaussianScores([1000, 3], 1.5, 3);
  validation.scores.set([0, 7, 0, 7.5, 0, 8], 2000);
  expect(thresholdOf(tuneDecision(validation, trueCalibration([1000, 3]), "gMean"))).toBeLessThan(0.01);
});

test("with a handful of rare rows, the tuned rule is nearly the best on new rows", () => {
  const counts = [600, 60, 12, 3];
  const fresh = gaussianScores(
    counts.map((count) => count * 50),
    2,
    99,
  );
  const start = trueCalibration(counts);
  const regrets = zeros(20).map((_, seed) => {
    const validation = gaussianScores(counts, 2, seed);
    const calibration = fitCalibration(validation, start);
    const tuned = measure("gMean", fresh, calibration, tuneDecision(validation, calibration, "gMean"))!;
    return measure("gMean", fresh, start, argmaxDecision(start))! - tuned;
  });
  expect(regrets.reduce((a, b) => a + b) / regrets.length).toBeLessThan(0.015);
});

test.each([
  { counts: [20_000, 2000], wrong: [0, 3] },
  { counts: [20_000, 2000], wrong: [0, -3] },
  { counts: [400_000, 2000], wrong: [0, -3] },
  { counts: [12_000, 3000, 1500, 1000], wrong: [0, 3, -3, 0] },
])("plenty of labels overrule probabilities that are off by $wrong", ({ counts, wrong }) => {
  const right = trueCalibration(counts);
  const calibration = { slope: 1, biases: right.biases.map((bias, c) => bias + wrong[c]) };
  const validation = gaussianScores(counts, 1.5, 4);
  for (const metric of ["gMean", "f1", "mcc"] as const) {
    const reached = (given) => measure(metric, validation, given, tuneDecision(validation, given, metric))!;
    expect(reached(calibration), metric).toBeGreaterThan(reached(right) - 0.01);
  }
});

test("metrics that a threshold cannot sensibly serve are tuned through a stand-in", () => {
  const standIns = (classes) =>
    Object.fromEntries(metricNames.map((name) => [name, tunedMetric(name, classes)]).filter(([a, b]) => a !== b));
  const shared = { precision: "f1", averagePrecision: "f1", rocAuc: "gMean", brier: "gMean", logLoss: "gMean" };
  expect(standIns(classesOf(2))).toEqual({ ...shared, recall: "f1" });
  expect(standIns(classesOf(3))).toEqual({ ...shared, recall: "balancedAccuracy" });
});

test.each(metricNames)("tuning for %s stays finite on degenerate rows, and separates separable ones", (metric) => {
  const degenerate = [
    binary([], []),
    binary([1], [0]),
    binary([0, 0, 0], [0, 0, 1]),
    binary([-900, 900], [1, 0]),
    scoredOf(
      [
        [0, -Infinity, 1],
        [2, -Infinity, -Infinity],
      ],
      [1, 0],
    ),
  ];
  for (const validation of degenerate) {
    const { offsets } = tuneDecision(validation, identity(validation.classes.names.length), metric);
    expect(offsets.filter((offset) => !(Math.abs(offset) < 10))).toEqual([]);
  }
  const separable = binary([...zeros(200).fill(-4), 4, 4], [...zeros(200), 1, 1]);
  const calibration = fitCalibration(separable, identity(2));
  expect(measure("accuracy", separable, calibration, tuneDecision(separable, calibration, metric))).toBe(1);
});

test("tuning finds the rare classes that the most probable class hides", () => {
  const counts = [5000, 200, 50];
  const [validation, calibration] = [gaussianScores(counts, 1.2, 5), trueCalibration(counts)];
  expect(measure("gMean", validation, calibration, untuned(3))).toBeLessThan(0.3);
  expect(measure("gMean", validation, calibration, tuneDecision(validation, calibration, "gMean"))).toBeGreaterThan(
    0.6,
  );
});
