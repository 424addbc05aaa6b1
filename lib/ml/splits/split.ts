import { z } from "zod";
import { positionsByClass, where } from "../arrays.ts";
import { seededRandom, shuffle } from "../random.ts";

export const splitSchema = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("holdout"),
    testShare: z.number().gt(0).lt(1).default(0.3).describe("The share of each class that is tested on."),
  }),
  z.strictObject({ kind: z.literal("kfold"), folds: z.int().min(2).max(1000).default(5) }),
]);

/** A stratified split. */
export type Split = z.output<typeof splitSchema>;

/** One way to cut rows in two: the `index`-th fold of a split, under a seed. */
export const cutSchema = z.object({ split: splitSchema, index: z.int(), seed: z.int() });
export type Cut = z.output<typeof cutSchema>;

export function foldCount(split: Split): number {
  return split.kind === "kfold" ? split.folds : 1;
}

/**
 * Which of each class's shuffled rows a fold tests on: `count` of them, every `stride`-th from `first`. Folds are dealt
 * like cards, on from one class to the next, so their sizes differ by one row at most. Every class that has a row keeps
 * one for training, so a class of one row is never tested on.
 */
function dealt(counts: number[], split: Split, index: number): { first: number; stride: number; count: number }[] {
  let dealtSoFar = 0;
  return counts.map((rows) => {
    if (rows < 2) return { first: 0, stride: 1, count: 0 };
    if (split.kind === "holdout") {
      return { first: 0, stride: 1, count: Math.min(rows - 1, Math.max(1, Math.round(rows * split.testShare))) };
    }
    const first = (index + split.folds - (dealtSoFar % split.folds)) % split.folds;
    dealtSoFar += rows;
    return { first, stride: split.folds, count: Math.max(0, Math.ceil((rows - first) / split.folds)) };
  });
}

/** The class counts on both sides of a fold. They do not depend on the seed. */
export function foldCounts(counts: number[], split: Split, index: number): { training: number[]; test: number[] } {
  const test = dealt(counts, split, index).map(({ count }) => count);
  return { training: counts.map((count, label) => count - test[label]), test };
}

/** The ascending positions on both sides of a cut. */
export function cutRows(labels: Int32Array, classCount: number, cut: Cut): { training: Int32Array; test: Int32Array } {
  const random = seededRandom(cut.seed);
  const members = positionsByClass(labels, classCount).map((positions) => shuffle(positions, random));
  const tested = new Uint8Array(labels.length);
  const counts = members.map(({ length }) => length);
  dealt(counts, cut.split, cut.index).forEach(({ first, stride, count }, label) => {
    for (let i = 0; i < count; i++) tested[members[label][first + i * stride]] = 1;
  });
  return { training: where(labels.length, (i) => tested[i] === 0), test: where(labels.length, (i) => tested[i] === 1) };
}

const VALIDATION_SHARE = 0.2;
const HANDFUL_ROWS = 10;

/** How validation rows are cut from training rows: once, or by folds where one cut would leave a class a handful. */
export function innerSplit(counts: number[]): Split {
  const scarce = counts.some((count) => count >= 2 && count * VALIDATION_SHARE < HANDFUL_ROWS);
  return scarce ? { kind: "kfold", folds: 3 } : { kind: "holdout", testShare: VALIDATION_SHARE };
}
