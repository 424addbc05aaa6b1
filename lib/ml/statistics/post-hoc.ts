import normalCdf from "@stdlib/stats-base-dists-normal-cdf";
import normalQuantile from "@stdlib/stats-base-dists-normal-quantile";
import type { RankTests } from "./rank-tests.ts";
import { criticalRange, rangeTail } from "./studentised-range.ts";

type Ranked = Pick<RankTests, "methods" | "ranks" | "datasets" | "alpha">;

/** Of the difference between two mean ranks, when no method is better than another. */
function standardError({ methods, datasets }: Ranked): number {
  return Math.sqrt((methods.length * (methods.length + 1)) / (6 * datasets));
}

export function againstControl(ranked: Ranked, control: string): Pick<RankTests, "holm" | "bonferroniDunn"> {
  const { methods, ranks, alpha } = ranked;
  const error = standardError(ranked);
  const controlRank = ranks[methods.indexOf(control)];
  const tests = methods
    .map((method, m) => {
      const z = (ranks[m] - controlRank) / error;
      return { method, z, pValue: 2 * normalCdf(-Math.abs(z), 0, 1) };
    })
    .filter(({ method }) => method !== control)
    .sort((a, b) => a.pValue - b.pValue);
  const judged = (test: (typeof tests)[number], adjusted: number): RankTests["holm"][number] => ({
    ...test,
    adjustedPValue: Math.min(1, adjusted),
    significant: adjusted <= alpha,
  });
  let highest = 0;
  return {
    holm: tests.map((test, i) => judged(test, (highest = Math.max(highest, test.pValue * (tests.length - i))))),
    bonferroniDunn: {
      criticalDifference: -normalQuantile(alpha / (2 * tests.length), 0, 1) * error,
      comparisons: tests.map((test) => judged(test, test.pValue * tests.length)),
    },
  };
}

export function nemenyi(ranked: Ranked): RankTests["nemenyi"] {
  const { methods, ranks, alpha } = ranked;
  const unit = standardError(ranked) / Math.SQRT2;
  // Each tail is an integral, and mean ranks lie on a grid, so many pairs share one.
  const tails = new Map<number, number>();
  const pairs = methods.flatMap((first, a) =>
    methods.slice(a + 1).map((second, b) => {
      const rankDifference = ranks[a] - ranks[a + 1 + b];
      const gap = Math.abs(rankDifference);
      const pValue = tails.get(gap) ?? rangeTail(gap / unit, methods.length, Infinity);
      tails.set(gap, pValue);
      return { first, second, rankDifference, pValue, significant: pValue <= alpha };
    }),
  );
  return { criticalDifference: criticalRange(alpha, methods.length, Infinity) * unit, pairs };
}
