import fc from "fast-check";
import { expect, test } from "vitest";
import { plan, rowsFrom, run, times } from "./run.ts";

const ratio = (negative: number, positive: number) => ({ kind: "ratio", negative, positive });
const cap = (factor: number) => ({ kind: "cap", times: factor });
const counted = (counts: object) => ({ kind: "counts", counts });
const refusal = (reason: string, words: RegExp) =>
  expect.objectContaining({ reason, message: expect.stringMatching(words) });

test.each([
  ["ros", [9, 3, 0, 5], { kind: "balanced" }, [9, 9, 0, 9]],
  ["rus", [9, 3, 0, 5], { kind: "balanced" }, [3, 3, 0, 3]],
  ["rus", [900, 60], ratio(40, 60), [40, 60]],
  ["rus", [900, 60], ratio(90, 10), [540, 60]],
  ["rus", [60, 900], ratio(1, 2), [60, 120]],
  ["ros", [100, 10], ratio(1, 0.29), [100, 29]],
  ["ros", [100, 10], ratio(40, 60), [100, 150]],
  ["ros", [10, 100], ratio(1, 2), [50, 100]],
  ["ros", [100, 0], ratio(1, 1), [100, 0]],
  ["rus", [90, 12, 4], cap(5), [20, 12, 4]],
  ["rus", [900, 100], cap(1.15), [115, 100]],
  ["ros", [90, 20, 4], cap(7), [90, 20, 13]],
  ["ros", [90, 12, 4], counted({ c: 200 }), [90, 12, 200]],
  ["rus", [90, 12, 0], counted({ a: 2, c: 5 }), [2, 12, 0]],
])("%s takes %j with %j to %j", (kind, counts, target, expected) => {
  expect(plan(counts, { kind, target })).toEqual(expected);
});

test.each([
  ["rus", [90, 12, 4], ratio(1, 1), "INVALID_REQUEST", /two classes, and there are 3/],
  ["rus", [100, 50], ratio(90, 10), "NOT_APPLICABLE", /"b" has 50 rows to the 100 of "a"/],
  ["ros", [100, 50], ratio(90, 10), "NOT_APPLICABLE", /larger positive share/],
  ["rus", [90, 12], counted({ b: 13 }), "NOT_APPLICABLE", /"b" has 12 rows.*at most 12/],
  ["ros", [90, 12], counted({ b: 11 }), "NOT_APPLICABLE", /"b" has 12 rows.*at least 12/],
  ["ros", [90, 12], counted({ fraud: 50 }), "UNKNOWN_LABEL", /"fraud".*"a", "b"/],
  ["ros", [90, 12], counted({ b: 2 ** 30 }), "LIMIT_EXCEEDED", /1073741914 rows/],
])("%s refuses %j with %j", (kind, counts, target, reason, words) => {
  expect(() => plan(counts, { kind, target })).toThrow(refusal(reason, words));
});

test("a cap holds, and changes no class more than it must", () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 5000 }), { minLength: 2, maxLength: 6 });
  const property = fc.property(sizes, fc.integer({ min: 100, max: 900 }), (counts, percent) => {
    const [least, most] = [Math.min(...counts), Math.max(...counts)];
    const target = cap(percent / 100);
    const [ceiling, floor] = [Math.floor((least * percent) / 100), Math.ceil((most * 100) / percent)];
    expect(plan(counts, { kind: "rus", target })).toEqual(counts.map((count) => Math.min(count, ceiling)));
    expect(plan(counts, { kind: "ros", target })).toEqual(counts.map((count) => Math.max(count, floor)));
  });
  fc.assert(property, { seed: 1 });
});

test("a class too small for k is named, with a k that suits every class", () => {
  expect(() => plan([48, 5, 4], { kind: "smote" })).toThrow(
    refusal("CLASS_TOO_SMALL", /"c" has 4 rows.*k = 5.*largest usable k is 3/),
  );
  expect(plan([48, 5, 4], { kind: "smote", k: 3 })).toEqual([48, 48, 48]);
  expect(() => plan([48, 2], { kind: "nearMiss" })).toThrow(refusal("CLASS_TOO_SMALL", /largest usable k is 2/));
  expect(() => plan([2, 1], { kind: "enn" })).toThrow(refusal("NOT_APPLICABLE", /largest usable k is 2/));
});

test("a small class that does not grow is no obstacle", () => {
  expect(plan([48, 10, 2], { kind: "smote", target: counted({ b: 20 }) })).toEqual([48, 20, 2]);
});

test("an inner fit lowers k, copies a lone row and clamps a count, each with a warning", async () => {
  const rows = rowsFrom({ a: times(9, (i) => i), b: [20, 21, 22], c: [50] });
  const grown = await run(rows, { kind: "smote" }, { inner: true });
  expect(grown.counts).toEqual([9, 9, 9]);
  expect(grown.warnings).toEqual([expect.stringMatching(/"c".*copies/), expect.stringMatching(/"b".*uses k = 2/)]);
  const cut = await run(rows, { kind: "rus", target: counted({ a: 11, b: 2 }) }, { inner: true });
  expect(cut.counts).toEqual([9, 2, 1]);
  expect(cut.warnings).toEqual([expect.stringMatching(/"a" has 9 rows/)]);
});
