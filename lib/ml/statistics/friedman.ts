import chiSquareCdf from "@stdlib/stats-base-dists-chisquare-cdf";
import fCdf from "@stdlib/stats-base-dists-f-cdf";
import { Problem } from "../../problem.ts";
import { sum } from "../arrays.ts";
import { againstControl, nemenyi } from "./post-hoc.ts";
import type { RankTests } from "./rank-tests.ts";

export interface FriedmanInput {
  methods: string[];
  /** One row for each dataset, in the order of `methods`. Null where a method has no score. */
  scores: (number | null)[][];
  higherIsBetter: boolean;
  alpha: number;
  control?: string;
}

/** Further out, the tail of the studentised range is lost in rounding. */
const MIN_ALPHA = 1e-9;

/**
 * Compares methods by their ranks over datasets, as Demšar (2006) sets out. Like that paper and unlike SciPy, it makes
 * no correction for ties. O(datasets × methods × log(methods) + methods²).
 */
export function friedman(input: FriedmanInput): RankTests {
  checkTable(input);
  const { scores, alpha } = input;
  const complete = input.methods.map((_, m) => scores.every((row) => row[m] !== null));
  const methods = input.methods.filter((_, m) => complete[m]);
  const excluded = input.methods.filter((_, m) => !complete[m]);
  if (methods.length < 2) {
    const detail = `Ranking needs at least two methods with a score on every dataset, but there are ${methods.length}.`;
    throw new Problem("UNUSABLE_DATA", detail, excluded.length > 0 ? "scores" : "methods");
  }

  const rankSums = methods.map(() => 0);
  for (const row of scores) {
    const kept = row.filter((score, m): score is number => complete[m] && score !== null);
    ranksOf(kept.map((score) => (input.higherIsBetter ? -score : score))).forEach((rank, m) => (rankSums[m] += rank));
  }
  const datasets = scores.length;
  const ranked = { methods, datasets, alpha, ranks: rankSums.map((total) => total / datasets) };

  const control = input.control ?? methods[rankSums.indexOf(Math.min(...rankSums))];
  if (!methods.includes(control)) {
    const cause = excluded.includes(control) ? "lacks a score on some dataset" : "is not one of the methods";
    const detail = `The control "${control}" ${cause}. Name a ranked method, or leave it out to use the best.`;
    throw new Problem("INVALID_REQUEST", detail, "control");
  }
  return {
    ...ranked,
    excluded,
    ...omnibusTests(rankSums, datasets),
    control,
    ...againstControl(ranked, control),
    nemenyi: nemenyi(ranked),
  };
}

function checkTable({ methods, scores, alpha }: FriedmanInput): void {
  if (!(alpha >= MIN_ALPHA && alpha < 1)) {
    throw new Problem("INVALID_REQUEST", `alpha must be at least ${MIN_ALPHA} and below 1.`, "alpha");
  }
  const seen = new Set<string>();
  methods.forEach((method, m) => {
    if (seen.has(method)) {
      throw new Problem("INVALID_REQUEST", `Two methods are named "${method}". Rename one.`, `methods[${m}]`);
    }
    seen.add(method);
  });
  scores.forEach((row, i) => {
    if (row.length !== methods.length) {
      const detail = `Row ${i} has ${row.length} scores for ${methods.length} methods. Use null for a missing score.`;
      throw new Problem("INVALID_REQUEST", detail, `scores[${i}]`);
    }
    const bad = row.findIndex((score) => score !== null && !Number.isFinite(score));
    if (bad >= 0) throw new Problem("INVALID_REQUEST", "A score is a finite number or null.", `scores[${i}][${bad}]`);
  });
  if (scores.length < 2) {
    const detail = `Ranking needs scores on at least two datasets, one row each, but there are ${scores.length}.`;
    throw new Problem("UNUSABLE_DATA", detail, "scores");
  }
}

/** The smallest value has rank 1, and equal values share their mean rank. */
function ranksOf(values: number[]): number[] {
  const order = values.map((_, m) => m).sort((a, b) => values[a] - values[b]);
  const ranks = values.map(() => 0);
  for (let start = 0, end = 0; start < order.length; start = end) {
    while (end < order.length && values[order[end]] === values[order[start]]) end++;
    for (let i = start; i < end; i++) ranks[order[i]] = (start + 1 + end) / 2;
  }
  return ranks;
}

function omnibusTests(rankSums: number[], datasets: number): Pick<RankTests, "friedman" | "imanDavenport"> {
  const count = rankSums.length;
  // Rank sums are multiples of a half, so these are exact and full agreement leaves exactly no residual.
  const spread = 12 * sum(rankSums.map((total) => (total - (datasets * (count + 1)) / 2) ** 2));
  const residual = datasets ** 2 * count * (count ** 2 - 1) - spread;
  const chiSquare = spread / (datasets * count * (count + 1));
  const f = residual > 0 ? ((datasets - 1) * spread) / residual : null;
  const chanceOfAgreement = rankSums.reduce((chance, _, m) => chance / (m + 1) ** (datasets - 1), 1);
  const between = count - 1;
  const within = between * (datasets - 1);
  return {
    friedman: { statistic: chiSquare, pValue: 1 - chiSquareCdf(chiSquare, between), degreesOfFreedom: between },
    // The lower tail of 1/F keeps the digits of a small p-value.
    imanDavenport: {
      statistic: f,
      pValue: f === null ? chanceOfAgreement : fCdf(1 / f, within, between),
      degreesOfFreedom: [between, within],
    },
  };
}
