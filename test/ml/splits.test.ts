import fc from "fast-check";
import { expect, test } from "vitest";
import { countByClass, gather } from "#lib/ml/arrays";
import { cutRows, foldCounts, innerSplit } from "#lib/ml/splits/split";

const labelsOf = (counts: number[]) => Int32Array.from(counts.flatMap((count, label) => Array(count).fill(label)));
const classSizes = fc.array(fc.integer({ min: 0, max: 40 }), { minLength: 2, maxLength: 6 });

test("folds test each row once, in even shares, and keep every class in training", () => {
  const property = fc.property(classSizes, fc.integer({ min: 2, max: 7 }), fc.nat(), (counts, folds, seed) => {
    const labels = labelsOf(counts);
    const split = { kind: "kfold", folds } as const;
    const cuts = Array.from({ length: folds }, (_, index) => cutRows(labels, counts.length, { split, index, seed }));
    const testable = [...labels.keys()].filter((row) => counts[labels[row]] > 1);
    expect(cuts.flatMap((cut) => [...cut.test]).sort((a, b) => a - b)).toEqual(testable);
    cuts.forEach(({ training, test: tested }, index) => {
      const planned = foldCounts(counts, split, index);
      expect(new Set([...training, ...tested]).size).toBe(labels.length);
      expect(countByClass(gather(labels, training), counts.length)).toEqual(planned.training);
      expect(Math.abs(tested.length - testable.length / folds)).toBeLessThan(1);
      counts.forEach((count, label) => {
        expect(Math.abs(planned.test[label] - count / folds)).toBeLessThan(1);
        expect(planned.training[label] > 0).toBe(count > 0);
      });
    });
  });
  fc.assert(property, { seed: 1 });
});

test("a holdout takes its share of each class, and at least one row", () => {
  expect(foldCounts([100, 20, 2, 1], { kind: "holdout", testShare: 0.1 }, 0)).toEqual({
    training: [90, 18, 1, 1],
    test: [10, 2, 1, 0],
  });
});

test("the seed decides which rows are held out", () => {
  const held = (seed: number) =>
    cutRows(labelsOf([50, 50]), 2, { split: { kind: "holdout", testShare: 0.3 }, index: 0, seed }).test;
  expect(held(1)).toEqual(held(1));
  expect(held(1)).not.toEqual(held(2));
});

test("validation goes by folds where one cut would leave a class a handful of rows", () => {
  expect(
    [
      [1000, 50],
      [1000, 49],
      [1000, 500, 1],
    ].map((counts) => innerSplit(counts).kind),
  ).toEqual(["holdout", "kfold", "holdout"]);
});
