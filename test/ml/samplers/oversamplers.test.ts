import fc from "fast-check";
import { expect, test } from "vitest";
import { sum } from "#lib/ml/arrays";
import { seededRandom } from "#lib/ml/random";
import { apportion } from "#lib/ml/samplers/over/apportion";
import { rowsOf } from "#lib/ml/table/rows";
import { blobs, tableOf } from "../../support/tables.ts";
import { deviation, madeCells, mean, rowsFrom, run, times, valuesOf } from "./run.ts";

const raise = (count: number) => ({ kind: "counts", counts: { b: count } });
const parentsOf = ({ recipe }) => [...new Set<number>(recipe.made[0].parent)].sort((a, b) => a - b);

test("a SMOTE row lies between its parent and one of the parent's k nearest classmates", async () => {
  const property = fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 6 }), async (seed, k) => {
    const { cells, labels } = blobs([30, 8, 15], 2, { seed });
    const { rows } = await run(rowsOf(tableOf(cells, labels), "none"), { kind: "smote", k }, { seed });
    const { parent, partner, gap } = rows.recipe.made[0];
    madeCells(rows).forEach((row, i) => {
      const [from, to] = [cells[parent[i]], cells[partner[i]]];
      const distance = ([x, y]: number[]) => Math.hypot(x - from[0], y - from[1]);
      const classmates = cells.filter((other, id) => other !== from && labels[id] === labels[parent[i]]);
      expect(classmates.sort((a, b) => distance(a) - distance(b)).slice(0, k)).toContain(to);
      expect(gap[i] >= 0 && gap[i] <= 1).toBe(true);
      expect(row).toEqual(from.map((value, j) => value + gap[i] * (to[j] - value)));
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test("another seed gives other rows", async () => {
  const rows = rowsFrom({ a: times(20, (i) => i), b: [30, 33, 39] });
  const made = async (seed: number) => madeCells((await run(rows, { kind: "smote", k: 2 }, { seed })).rows);
  expect(await made(1)).toEqual(await made(1));
  expect(await made(2)).not.toEqual(await made(1));
});

test("whole numbers stay whole without drifting down", async () => {
  const rows = rowsFrom({ a: [0, 1, 2], b: [10, 11] }, { whole: true });
  const made = madeCells((await run(rows, { kind: "smote", k: 1, target: raise(1002) })).rows).flat();
  expect(new Set(made)).toEqual(new Set([10, 11]));
  expect(mean(made)).toBeCloseTo(10.5, 1);
});

test("a class without numeric variance keeps its own category", async () => {
  const rows = rowsFrom({ a: times(10, (i) => [i, "atm"]), b: times(3, () => [7, "web"]) });
  expect(madeCells((await run(rows, { kind: "smote", k: 2 })).rows)).toEqual(times(7, () => [7, 1]));
});

test("categories still decide neighbours where the numbers are constant", async () => {
  const rows = rowsFrom({ a: times(40, (i) => [i, "x"]), b: ["x", "y", "x", "y"].map((code) => [7, code]) });
  const { parent, partner } = (await run(rows, { kind: "smote", k: 1 })).rows.recipe.made[0];
  expect([...parent].map((id, i) => Math.abs(id - partner[i]))).toEqual(times(36, () => 2));
});

test("a tied vote on a category goes either way", async () => {
  const rows = rowsFrom({ a: [[0, "x"]], b: ["x", "y", "z"].map((code, i) => [i, code]) });
  const codes = madeCells((await run(rows, { kind: "smote", k: 2, target: raise(3003) })).rows).map((row) => row[1]);
  for (const code of [0, 1, 2]) expect(codes.filter((other) => other === code).length / 3000).toBeCloseTo(1 / 3, 1);
});

test("SMOTE-N pairs categories that have like class shares", async () => {
  // p and r occur only in b; q and s occur mostly in a.
  const rows = rowsFrom({ a: times(40, (i) => (i % 2 ? "q" : "s")), b: ["p", "q", "r", "s"] });
  const { parent, partner } = (await run(rows, { kind: "smote", k: 1 })).rows.recipe.made[0];
  expect([...parent].map((id, i) => Math.abs(id - partner[i]))).toEqual(times(36, () => 2));
});

test.each(["smote", "kmeansSmote"])("%s handles a category for every row", async (kind) => {
  const rows = rowsFrom({ a: [[0, "none"]], b: times(20_000, (i) => [i, `id${i}`]) });
  expect((await run(rows, { kind, target: raise(20_100) })).counts).toEqual([1, 20_100]);
});

test("a missing number in the parent stays missing, and one in the partner leaves the parent's", async () => {
  const rows = rowsFrom({
    a: times(30, (i) => [i, i]),
    b: [
      [1, null],
      [2, 5],
    ],
  });
  const made = madeCells((await run(rows, { kind: "smote", k: 1 })).rows);
  expect(new Set(made.map((row) => row[1]))).toEqual(new Set([NaN, 5]));
});

test("ADASYN weighs rows equally, with a warning, when none is hard", async () => {
  const rows = rowsFrom({ a: times(30, (i) => 500 + i), b: times(7, (i) => i) });
  const result = await run(rows, { kind: "adasyn" });
  expect(madeCells(result.rows).filter(([x]) => x >= 0 && x <= 6)).toHaveLength(23);
  expect(parentsOf(result.rows)).toHaveLength(7);
  expect(result.warnings).toEqual([expect.stringMatching(/"b".*equally/)]);
});

test("ADASYN starts only from rows with foreign neighbours", async () => {
  const rows = rowsFrom({ a: times(10, (i) => 10 + i), b: [0, 1, 9.5] });
  expect(parentsOf((await run(rows, { kind: "adasyn", k: 1 })).rows)).toEqual([12]);
});

test("shares add up exactly, and each is within one of its due", () => {
  const weights = fc.array(fc.nat(9), { minLength: 1 }).filter((values) => sum(values) > 0);
  const property = fc.property(weights, fc.nat(500), (values, total) => {
    const shares = apportion(Int32Array.from(values), total, seededRandom(total));
    expect(sum(shares)).toBe(total);
    expect(values.filter((value, i) => Math.abs(shares[i] - (total * value) / sum(values)) >= 1)).toEqual([]);
  });
  fc.assert(property, {
    seed: 1,
    examples: [
      [times(10, () => 1), 4],
      [[1, 1], 5],
    ],
  });
});

test("m, not k, decides which rows are borderline", async () => {
  const rows = rowsFrom({ a: times(20, (i) => i + 1), b: [0, 0.1, 0.2] });
  const none = await run(rows, { kind: "borderlineSmote", k: 2, m: 2 });
  expect(none.counts).toEqual([20, 3]);
  expect(none.warnings).toEqual([expect.stringMatching(/"b" has no borderline rows/)]);
  const three = await run(rows, { kind: "borderlineSmote", k: 2, m: 6 });
  expect([three.counts, parentsOf(three.rows), three.warnings]).toEqual([[20, 20], [20, 21, 22], []]);
});

test("Borderline-2 goes at most half way to a foreign partner, and takes no category from it", async () => {
  const rows = rowsFrom({
    a: [1, 1.1, 1.2, ...times(50, (i) => 20 + i)].map((x) => [x, "atm"]),
    b: [0, 3, 9, 9].map((x) => [x, "web"]),
  });
  const result = (await run(rows, { kind: "borderlineSmote", version: 2, k: 2, m: 4, target: raise(400) })).rows;
  const { partner, gap } = result.recipe.made[0];
  const foreignGaps = gap.filter((_, i) => partner[i] < 53);
  expect(foreignGaps.length).toBeGreaterThan(10);
  expect(Math.max(...foreignGaps)).toBeLessThan(0.5);
  expect(new Set(madeCells(result).map((row) => row[1]))).toEqual(new Set([1]));
});

test("SVM-SMOTE steps outwards from safe support vectors, by at most outStep, and loses no share", async () => {
  const rows = rowsFrom({ a: times(100, (i) => 50 + i / 10), b: times(12, (i) => i) });
  const result = await run(rows, { kind: "svmSmote", outStep: 0.25 });
  expect(result.counts).toEqual([100, 100]);
  const gaps = result.rows.recipe.made[0].gap;
  expect(Math.max(...gaps)).toBeLessThanOrEqual(0);
  expect(Math.min(...gaps)).toBeCloseTo(-0.24, 1);
});

test("k-means SMOTE stays within clusters, favours the sparse one, and skips one that another class holds", async () => {
  const b = [...times(5, (i) => i), ...times(5, (i) => 1000 + 3 * i), 2000, 2001, 2002];
  const rows = rowsFrom({ a: times(53, (i) => 2000 + i / 10), b });
  const made = madeCells((await run(rows, { kind: "kmeansSmote", clusters: 3, densityExponent: 1 })).rows).flat();
  expect(made.filter((x) => x <= 4)).toHaveLength(10);
  expect(made.filter((x) => x >= 1000 && x <= 1012)).toHaveLength(30);
});

test("k-means SMOTE waives a threshold that no cluster passes, and says so", async () => {
  const rows = rowsFrom({ a: times(200, (i) => i), b: times(20, (i) => 10 * i + 0.5) });
  const { counts, warnings } = await run(rows, { kind: "kmeansSmote", clusters: 3 });
  expect([counts, warnings]).toEqual([[200, 200], [expect.stringMatching(/No cluster.*"b"/)]]);
});

test("smoothed ROS adds Gaussian noise of Silverman's bandwidth, alike on any number of threads", async () => {
  const rows = rowsFrom({ a: [5, 6], b: [-1000, 1000] });
  const spec = { kind: "ros", shrinkage: 0.01, target: raise(300_002) };
  const values = valuesOf((await run(rows, spec)).rows, "b").slice(2);
  const spread = 0.01 * 1000 * (4 / (3 * 4)) ** (1 / 5);
  const noise = values.map((value) => (value - 1000 * Math.sign(value)) / spread);
  expect(deviation(noise)).toBeCloseTo(1, 2);
  expect(noise.filter((value) => value > 1.96).length / noise.length).toBeCloseTo(0.025, 3);
  const again = valuesOf((await run(rows, spec, { threads: 3 })).rows, "b").slice(2);
  expect(again.every((value, i) => value === values[i])).toBe(true);
});
