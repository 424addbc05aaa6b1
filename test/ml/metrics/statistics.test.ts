import { describe, expect, test } from "vitest";
import { seededRandom } from "#lib/ml/random";
import { friedman } from "#lib/ml/statistics/friedman";
import { rankTestsSchema } from "#lib/ml/statistics/rank-tests";
import { criticalRange } from "#lib/ml/statistics/studentised-range";
import { summarise } from "#lib/ml/statistics/summary";
import { expectClose, oracles, zeros } from "./scores.ts";

const ranked = (scores, options = {}) =>
  rankTestsSchema.parse(
    friedman({ methods: scores[0].map((_, m) => `m${m}`), scores, higherIsBetter: true, alpha: 0.05, ...options }),
  );

describe("summaries", () => {
  const bounds: [number, number] = [0, 1];

  test("overlapping training rows widen the t interval", () => {
    const values = [0.4, 0.45, 0.5, 0.55, 0.6];
    // t(0.975, 4) = 2.776445, and the variance is 0.00625.
    const plain = summarise(values, { testToTrainRatio: 0, bounds });
    expectClose([plain.mean, plain.sd, plain.low, plain.high], [0.5, 0.0790569, 0.4018378, 0.5981622], 6);
    // √((1/5 + 1/4) / (1/5)) = 1.5.
    expect(summarise(values, { testToTrainRatio: 0.25, bounds }).high).toBeCloseTo(0.5 + 1.5 * 0.0981622, 6);
  });

  test("the interval stays within the metric's bounds", () => {
    expect(summarise([0.2, 0.9], { testToTrainRatio: 0, bounds })).toMatchObject({ low: 0, high: 1 });
  });

  test("one value has no spread, and equal values have exactly none", () => {
    const options = { testToTrainRatio: 0.25, bounds };
    expect(summarise([0.7], options)).toEqual({ mean: 0.7, sd: null, low: null, high: null });
    expect(summarise([0.1, 0.1, 0.1], options)).toEqual({ mean: 0.1, sd: 0, low: 0.1, high: 0.1 });
  });
});

describe("rank tests", () => {
  // G-means from Table 3 of Rendón et al. (2020), "Data Sampling Methods to Deal With the Big Data Multi-Class
  // Imbalance Problem", with the Salinas and Indian columns realigned to the paper's own mean ranks.
  test("the five best samplers of Rendón et al. do not differ significantly", () => {
    const methods = ["SMOTE+ENN*", "ROS", "SMOTE", "SMOTE+ENN", "SMOTE+TL"];
    const scenes = [
      [0.9542, 0.9627, 0.9603, 0.961, 0.961],
      [0.8201, 0.8202, 0.814, 0.8138, 0.8068],
      [0.8797, 0.8723, 0.8704, 0.867, 0.8609],
      [0.9074, 0.8984, 0.8892, 0.8879, 0.8812],
      [0.8139, 0.7243, 0.7256, 0.7346, 0.741],
      [0.7863, 0.6752, 0.7284, 0.7076, 0.7177],
    ];
    const { friedman: chi, imanDavenport: f, control } = ranked(scenes, { methods });
    expectClose([chi.statistic, chi.pValue, f.statistic, f.pValue], [5.767, 0.217, 1.581, 0.218], 3);
    expect([chi.degreesOfFreedom, f.degreesOfFreedom, control]).toEqual([4, [4, 20], "SMOTE+ENN*"]);
  });

  test.each([0, 1])("every test agrees with SciPy and statsmodels (case %i)", (index) => {
    const { scores, alpha, ...expected } = oracles.rankCases[index];
    const { holm, bonferroniDunn, nemenyi, ...tests } = ranked(scores, { alpha });
    expectClose(tests.ranks, expected.ranks);
    expectClose([tests.friedman.statistic, tests.friedman.pValue], expected.friedman);
    expectClose([tests.imanDavenport.statistic, tests.imanDavenport.pValue], expected.imanDavenport);
    expectClose(
      holm.map((row) => row.adjustedPValue),
      expected.holm,
    );
    expect(holm.map((row) => row.significant)).toEqual(expected.holm.map((p) => p <= alpha));
    expectClose(
      bonferroniDunn.comparisons.map((row) => row.adjustedPValue),
      expected.bonferroni,
    );
    expectClose(
      nemenyi.pairs.map((pair) => pair.pValue),
      expected.nemenyi,
    );
    expectClose([bonferroniDunn.criticalDifference, nemenyi.criticalDifference], expected.criticalDifferences, 7);
  });

  test("critical values of the studentised range agree with SciPy and the tables", () => {
    for (const [alpha, groups, q] of oracles.criticalRanges) {
      expect(criticalRange(alpha, groups, Infinity)).toBeCloseTo(q, 6);
    }
    expect(criticalRange(0.05, 3, 10)).toBeCloseTo(3.877, 3);
  });

  test("full agreement gives an infinite F, and full ties no difference", () => {
    const agreed = ranked(zeros(7).map(() => [3, 2, 1]));
    expect(agreed.imanDavenport).toMatchObject({ statistic: null, pValue: 1 / 6 ** 6 });
    // Two datasets agree on two methods half of the time.
    expect(ranked(zeros(2).map(() => [2, 1])).imanDavenport.pValue).toBe(0.5);
    expect(agreed.friedman.statistic).toBe(14);
    const tied = ranked([
      [1, 1, 1],
      [0, 0, 0],
    ]);
    expect(tied).toMatchObject({
      ranks: [2, 2, 2],
      friedman: { pValue: 1 },
      imanDavenport: { statistic: 0, pValue: 1 },
    });
    expect(tied.nemenyi.pairs.map((pair) => pair.pValue)).toEqual([1, 1, 1]);
  });

  test("a loss ranks the lowest first, and a method with a missing score is left out", () => {
    const scores = [
      [0.3, null, 0.1],
      [0.4, 0, 0.2],
    ];
    const tests = ranked(scores, { higherIsBetter: false });
    expect(tests).toMatchObject({ methods: ["m0", "m2"], excluded: ["m1"], ranks: [2, 1], control: "m2" });
    const { holm } = ranked(scores, { higherIsBetter: false, control: "m0" });
    expect(holm).toMatchObject([{ method: "m2", z: expect.closeTo(-Math.SQRT2, 12) }]);
  });

  test("among 200 methods, a pair is significant exactly when it passes the critical difference", () => {
    const random = seededRandom(1);
    const { nemenyi } = ranked(zeros(12).map(() => zeros(200).map((_, m) => m / 100 + random())));
    const significant = nemenyi.pairs.filter((pair) => pair.significant);
    expect(nemenyi.pairs).toHaveLength(19_900);
    expect(significant.length).toBeGreaterThan(0);
    expect(significant).toEqual(
      nemenyi.pairs.filter((pair) => Math.abs(pair.rankDifference) > nemenyi.criticalDifference),
    );
  });

  const square = [
    [1, 2],
    [3, 4],
  ];
  test.each([
    { scores: [[1, 2]], options: {}, path: "scores", says: "two datasets" },
    { scores: [[1], [2]], options: {}, path: "methods", says: "two methods" },
    {
      scores: [
        [1, null],
        [1, 2],
      ],
      options: {},
      path: "scores",
      says: "two methods",
    },
    { scores: [[1, 2], [1]], options: {}, path: "scores[1]", says: "1 scores for 2 methods" },
    {
      scores: [
        [1, 2],
        [1, NaN],
      ],
      options: {},
      path: "scores[1][1]",
      says: "finite",
    },
    { scores: square, options: { methods: ["a", "a"] }, path: "methods[1]", says: 'named "a"' },
    { scores: square, options: { control: "x" }, path: "control", says: "not one of the methods" },
    {
      scores: [
        [1, 2, null],
        [1, 2, 3],
      ],
      options: { control: "m2" },
      path: "control",
      says: "lacks a score",
    },
    { scores: square, options: { alpha: 1 }, path: "alpha", says: "below 1" },
    { scores: square, options: { alpha: 1e-300 }, path: "alpha", says: "at least" },
  ])("a bad table is refused at $path: $says", ({ scores, options, path, says }) => {
    const errors = [{ path, message: expect.stringContaining(says) }];
    expect(() => ranked(scores, options)).toThrow(expect.objectContaining({ errors }));
  });
});
