import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { seededRandom } from "#lib/ml/random";
import { gaussian } from "../../support/tables.ts";

export const oracles = JSON.parse(
  readFileSync(new URL("../../fixtures/metrics/oracles.json", import.meta.url), "utf8"),
);

export const zeros = (count: number) => Array.from({ length: count }, () => 0);
export const identity = (classCount: number) => ({ slope: 1, biases: zeros(classCount) });
export const untuned = (classCount: number) => ({ offsets: zeros(classCount) });

export function classesOf(count: number, positive = count === 2 ? 1 : undefined) {
  return { names: zeros(count).map((_, c) => `c${c}`), positive };
}

export function scoredOf(rows: number[][], labels: number[], classCount = rows[0].length) {
  return { scores: Float32Array.from(rows.flat()), labels: Int32Array.from(labels), classes: classesOf(classCount) };
}

/** Two classes, from the log-odds of class 1. */
export const binary = (logOdds: number[], labels: number[]) =>
  scoredOf(
    logOdds.map((value) => [0, value]),
    labels,
    2,
  );

/** Rows whose own argmax gives this confusion matrix. */
export function withConfusion(confusion: number[][]) {
  const pairs = confusion.flatMap((row, label) =>
    row.flatMap((count, guess) => zeros(count).map(() => [label, guess])),
  );
  return scoredOf(
    pairs.map(([, guess]) => confusion.map((_, c) => Number(c === guess))),
    pairs.map(([label]) => label),
  );
}

/** Before `distort`, the scores are the true log-likelihoods of Gaussian classes, as after balanced training. */
export function gaussianScores(counts: number[], gap: number, seed: number, distort = (score: number) => score) {
  const random = seededRandom(seed);
  const labels = Int32Array.from(counts.flatMap((count, label) => zeros(count).fill(label)));
  const scores = new Float32Array(labels.length * counts.length).map((_, cell) => {
    const own = labels[Math.floor(cell / counts.length)] === cell % counts.length;
    return distort(gap * (gaussian(random) + (own ? gap : 0)));
  });
  return { scores, labels, classes: classesOf(counts.length) };
}

export function expectClose(actual: ArrayLike<number | null>, expected: number[], digits = 9) {
  expect(Array.from(actual)).toEqual(expected.map((value) => expect.closeTo(value, digits)));
}
