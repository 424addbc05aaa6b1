import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { evaluate, measure } from "#lib/ml/metrics/evaluate";
import { metricNames, metrics } from "#lib/ml/metrics/registry";
import {
  binary,
  classesOf,
  expectClose,
  identity,
  oracles,
  scoredOf,
  untuned,
  withConfusion,
  zeros,
} from "./scores.ts";

const plainly = (scored) =>
  evaluate(scored, identity(scored.classes.names.length), untuned(scored.classes.names.length));
const nullsOf = ({ metrics: values }) => metricNames.filter((name) => values[name] === null);

test.each([0, 1, 2])("every metric agrees with scikit-learn (case %i)", (index) => {
  const { scores, labels, positive, calibration, decision, ...expected } = oracles.metricCases[index];
  const classes = classesOf(calibration.biases.length, positive ?? undefined);
  const scored = { scores: Float32Array.from(scores), labels: Int32Array.from(labels), classes };
  const evaluation = evaluate(scored, calibration, decision);
  for (const name of metricNames) {
    expect(evaluation.metrics[name], name).toBeCloseTo(expected.metrics[name], 12);
    expect(measure(name, scored, calibration, decision), name).toBe(evaluation.metrics[name]);
  }
  expect(evaluation.confusion).toEqual(expected.confusion);
  expectClose(evaluation.recallByClass, expected.recallByClass);
  expect(evaluation.warnings).toEqual([]);
});

describe("metrics of the predicted labels", () => {
  test("g-mean is the root of the product of recalls, not a mean of roots", () => {
    const { metrics: values } = plainly(
      withConfusion([
        [81, 9],
        [6, 4],
      ]),
    );
    expectClose(
      [values.gMean, values.balancedAccuracy, values.tprTimesTnr, values.precision],
      [0.6, 0.65, 0.36, 4 / 13],
    );
    expect(
      plainly(
        withConfusion([
          [8, 0, 0],
          [2, 2, 0],
          [3, 0, 1],
        ]),
      ).metrics.gMean,
    ).toBeCloseTo(0.5, 12);
  });

  test("g-mean survives a product of recalls that underflows", () => {
    const actual = new Float64Array(2000).fill(10);
    const tally = { hits: actual.map(() => 1), actual, predicted: actual, positive: undefined };
    expect(metrics.gMean.ofTally!(tally)).toBeCloseTo(0.1, 12);
  });

  test("a class that is never predicted scores 0, not null", () => {
    expect(
      plainly(
        withConfusion([
          [9, 0],
          [3, 0],
        ]),
      ).metrics,
    ).toMatchObject({ gMean: 0, precision: 0, f1: 0, mcc: 0 });
  });
});

describe("absent classes", () => {
  test("are left out of averages and reported, even when predicted", () => {
    const evaluation = plainly(
      withConfusion([
        [3, 0, 1],
        [0, 2, 0],
        [0, 0, 0],
      ]),
    );
    const { gMean, recall, precision } = evaluation.metrics;
    expectClose([gMean, recall, precision], [Math.sqrt(0.75), 0.875, 1]);
    expect(evaluation.recallByClass).toEqual([0.75, 1, null]);
    expect(evaluation.warnings).toEqual([expect.stringContaining('"c2"')]);
    expect(nullsOf(evaluation)).toEqual([]);
  });

  test("leave null, with a reason, whatever a single class cannot define", () => {
    const needTwo = [
      "gMean",
      "balancedAccuracy",
      "precision",
      "f1",
      "mcc",
      "tprTimesTnr",
      "rocAuc",
      "averagePrecision",
    ];
    const negatives = plainly(binary([-1, 1], [0, 0]));
    expect(new Set(nullsOf(negatives))).toEqual(new Set([...needTwo, "recall"]));
    expect(Object.keys(negatives.undefinedMetrics)).toEqual(nullsOf(negatives));
    expect(negatives.undefinedMetrics.recall).toContain('positive class "c1"');
    expect(nullsOf(plainly(binary([-1, 1], [1, 1])))).toEqual(needTwo);
    expect(measure("rocAuc", binary([-1, 1], [1, 1]), identity(2), untuned(2))).toBeNull();
    expect(nullsOf(plainly(binary([], [])))).toEqual(metricNames);
  });
});

describe("metrics of the probabilities", () => {
  test.each([60, -60, 900, -900])("ranking survives log-odds near %i, where probabilities saturate", (base) => {
    const logOdds = [0, 1, 2, 3].map((step) => base + step);
    const { rocAuc, averagePrecision } = plainly(binary(logOdds, [0, 1, 0, 1])).metrics;
    expectClose([rocAuc, averagePrecision], [0.75, (1 + 2 / 3) / 2]);
    const three = scoredOf(
      logOdds.map((value) => [0, value, -5000]),
      [0, 1, 0, 1],
    );
    expect(plainly(three).metrics.rocAuc).toBe(0.75);
  });

  test("a constant score gives an AUC of a half and the positives' share as average precision", () => {
    const scored = scoredOf(
      [
        [0, 2],
        [1, 3],
        [-7, -5],
        [40, 42],
      ],
      [0, 0, 0, 1],
    );
    const evaluation = evaluate(scored, { slope: 0.3, biases: [0.1, -0.7] }, untuned(2));
    expect(evaluation.metrics).toMatchObject({ rocAuc: 0.5, averagePrecision: 0.25 });
  });

  test("a label that was ruled out costs a finite log loss", () => {
    const { logLoss, brier } = plainly(
      scoredOf(
        [
          [0, -Infinity],
          [0, -Infinity],
        ],
        [0, 1],
      ),
    ).metrics;
    expectClose([logLoss, brier], [(52 * Math.LN2) / 2, 0.5]);
  });

  test("AUC and average precision equal their definitions under heavy ties", () => {
    const rows = fc.array(fc.tuple(fc.integer({ min: -4, max: 4 }), fc.nat(1)), { maxLength: 40 });
    const property = fc.property(rows, (drawn) => {
      const all = [[0, 0], [1, 1], ...drawn];
      const [negatives, positives] = [0, 1].map((label) => all.filter((row) => row[1] === label).map((row) => row[0]));
      const mean = (values) => values.reduce((a, b) => a + b) / values.length;
      const atLeast = (values, bar) => values.filter((value) => value >= bar).length;
      const { rocAuc, averagePrecision } = plainly(
        binary(
          all.map((row) => row[0]),
          all.map((row) => row[1]),
        ),
      ).metrics;
      expect(rocAuc).toBeCloseTo(mean(positives.flatMap((p) => negatives.map((n) => (Math.sign(p - n) + 1) / 2))), 12);
      const precisions = positives.map((p) => atLeast(positives, p) / (atLeast(positives, p) + atLeast(negatives, p)));
      expect(averagePrecision).toBeCloseTo(mean(precisions), 12);
    });
    fc.assert(property, { seed: 1 });
  });
});

test("every metric is within its bounds, or null with a reason", () => {
  const score = fc.oneof(fc.integer({ min: -2, max: 2 }), fc.float({ noNaN: true, noDefaultInfinity: true }));
  const tables = fc.integer({ min: 2, max: 4 }).chain((count) => {
    const row = fc.tuple(fc.nat(count - 1), ...zeros(count).map(() => score));
    return fc.array(row, { minLength: 1 });
  });
  const property = fc.property(tables, (rows) => {
    const evaluation = plainly(
      scoredOf(
        rows.map((row) => row.slice(1)),
        rows.map((row) => row[0]),
      ),
    );
    for (const { name, bounds } of Object.values(metrics)) {
      const value = evaluation.metrics[name];
      const inBounds = value !== null && value >= bounds[0] - 1e-12 && value <= bounds[1] + 1e-12;
      expect(inBounds, `${name} is ${value}`).toBe(evaluation.undefinedMetrics[name] === undefined);
    }
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

test.each([NaN, Infinity])("a score of %d is reported as divergence", (score) => {
  expect(() => plainly(binary([0, score], [0, 1]))).toThrow(expect.objectContaining({ reason: "DIVERGED" }));
});
