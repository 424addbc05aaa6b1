import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fitCalibration, priorCalibration } from "#lib/ml/decisions/calibration";
import { predict } from "#lib/ml/decisions/predict";
import { binary, expectClose, gaussianScores, identity, scoredOf, untuned, zeros } from "./scores.ts";

const probabilitiesOf = (scores: ArrayLike<number>, calibration) =>
  predict(Float32Array.from(scores), calibration.biases.length, calibration, untuned(calibration.biases.length))
    .probabilities;
const relative = ({ biases }) => biases.map((bias) => bias - biases[0]);
const afterBalancing = (counts: number[]) => priorCalibration(zeros(counts.length).fill(1), counts);

describe("undoing a resample", () => {
  test("a learner that knows nothing serves the real class frequencies", () => {
    expectClose(probabilitiesOf([0, 0], priorCalibration([10, 10], [990, 10])), [0.99, 0.01]);
    const calibration = priorCalibration([50, 30, 20], [900, 90, 10]);
    expectClose(probabilitiesOf([50, 30, 20].map(Math.log), calibration), [0.9, 0.09, 0.01], 6);
  });

  test("untreated rows need no correction", () => {
    expect(priorCalibration([70, 3], [70, 3])).toEqual(identity(2));
  });

  test("a class without rows is left as the learner scores it", () => {
    expectClose(priorCalibration([10, 0, 10, 0], [75, 20, 5, 0]).biases, [Math.log(1.5), 0, Math.log(0.1), 0]);
  });
});

describe("fitting on validation rows", () => {
  test("two distinct scores get the shares of positives seen at them", () => {
    const labels = [...zeros(9000), ...zeros(1000).fill(1), ...zeros(4000), ...zeros(6000).fill(1)];
    const fitted = fitCalibration(binary([...zeros(10_000), ...zeros(10_000).fill(1)], labels), identity(2));
    expectClose(probabilitiesOf([0, 0, 0, 1], fitted), [0.9, 0.1, 0.4, 0.6], 3);
  });

  test.each([0.02, 1, 500])("scores that are %d times too large are scaled back, from the wrong priors", (factor) => {
    const counts = [20_000, 4000, 1000];
    const fitted = fitCalibration(
      gaussianScores(counts, 1.5, 1, (score) => score * factor),
      identity(3),
    );
    expect(fitted.slope * factor).toBeCloseTo(1, 1);
    expectClose(relative(fitted), relative(afterBalancing(counts)), 1);
  });

  test("a set too large to use whole gives the same answer, every time", () => {
    const counts = [600_000, 3000];
    const validation = gaussianScores(counts, 2, 2, (score) => 3 * score);
    const fitted = fitCalibration(validation, identity(2));
    expect(fitted.slope * 3).toBeCloseTo(1, 1);
    const served = probabilitiesOf(validation.scores, fitted);
    expect(served.reduce((total, p, cell) => total + (cell % 2) * p, 0) / counts[1]).toBeCloseTo(1, 1);
    expect(fitCalibration(validation, identity(2))).toEqual(fitted);
  });

  test("a hundred classes are fitted together", () => {
    const counts = zeros(100).map((_, c) => Math.ceil(5000 / (c + 1)));
    const fitted = fitCalibration(
      gaussianScores(counts, 3, 3, (score) => 4 * score),
      identity(100),
    );
    expect(fitted.slope * 4).toBeCloseTo(1, 1);
    const truth = relative(afterBalancing(counts));
    const errors = relative(fitted).map((bias, c) => Math.abs(bias - truth[c]));
    expect(errors.reduce((a, b) => a + b) / 100).toBeLessThan(0.25);
  });

  test("separable rows do not make the model certain", () => {
    const fitted = fitCalibration(binary([...zeros(20).fill(-1), 1, 1], [...zeros(20), 1, 1]), identity(2));
    expect(fitted.slope).toBeGreaterThan(1);
    expect(probabilitiesOf([0, 1], fitted)[1]).toBeLessThan(0.99);
  });

  test("scores that point the wrong way keep their order, and fall back to the class frequencies", () => {
    const fitted = fitCalibration(
      gaussianScores([1900, 100], 1.5, 4, (score) => -score),
      identity(2),
    );
    const [, low, , high] = probabilitiesOf([0, -1, 0, 1], fitted);
    expect(high).toBeGreaterThan(low);
    expect(high).toBeCloseTo(0.05, 2);
  });

  test("an absent class stays possible, and a single class changes nothing", () => {
    const start = afterBalancing([100, 100, 1]);
    const fitted = fitCalibration(gaussianScores([100, 100, 0], 2, 5), start);
    expect(Math.abs(relative(fitted)[2] - relative(start)[2])).toBeLessThan(2);
    expect(fitCalibration(gaussianScores([100, 0, 0], 2, 5), start)).toEqual(start);
  });

  test("any scores give a finite calibration with a positive slope", () => {
    const score = fc.oneof(fc.integer({ min: -90, max: 90 }), fc.float({ noNaN: true, noDefaultInfinity: true }));
    const rows = fc.array(fc.tuple(fc.nat(2), score, score, fc.oneof(score, fc.constant(-Infinity))), { minLength: 1 });
    const property = fc.property(rows, (drawn) => {
      const validation = scoredOf(
        drawn.map((row) => row.slice(1)),
        drawn.map((row) => row[0]),
      );
      const { slope, biases } = fitCalibration(validation, identity(3));
      expect(slope).toBeGreaterThan(0);
      expect([slope, ...biases].filter((value) => !Number.isFinite(value))).toEqual([]);
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });
});
