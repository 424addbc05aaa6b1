import { expect, test } from "vitest";
import { rowsOf } from "#lib/ml/table/rows";
import { blobs, cellsOf, tableOf } from "../../support/tables.ts";
import { madeCells, rowsFrom, run, times, valuesOf } from "./run.ts";

test("random undersampling leaves gaps as gaps", async () => {
  const { rows, counts } = await run(rowsFrom({ a: [1, null, 3], b: [4, null] }), { kind: "rus" });
  expect([counts, valuesOf(rows, "b")]).toEqual([
    [2, 2],
    [4, NaN],
  ]);
});

test("random undersampling keeps every row equally often, once, and in order", async () => {
  const rows = rowsFrom({ a: times(5, (i) => i), b: [8, 9] });
  const kept = times(5, () => 0);
  for (let seed = 0; seed < 1000; seed++) {
    const [first, second] = (await run(rows, { kind: "rus" }, { seed })).rows.recipe.ids;
    expect(first).toBeLessThan(second);
    kept[first]++;
    kept[second]++;
  }
  for (const count of kept) expect(count / 1000).toBeCloseTo(0.4, 1);
});

test.each([
  [{ version: 1 }, [-1, 10.5]],
  [{ version: 2 }, [4, 6.5]],
  [{ version: 3, m: 2 }, [4, 6.5]],
  [{ version: 3, m: 1 }, [-1, 10.5]],
])("NearMiss %j keeps %j", async (parameters, expected) => {
  const rows = rowsFrom({ a: [-1, 4, 6.5, 10.5, 30], b: [0, 10] });
  expect(valuesOf((await run(rows, { kind: "nearMiss", k: 1, ...parameters })).rows, "a")).toEqual(expected);
});

test("NearMiss breaks ties by position", async () => {
  const { rows } = await run(rowsFrom({ a: [5, 1, 1, 1], b: [0, 0] }), { kind: "nearMiss", k: 1 });
  expect([...rows.recipe.ids]).toEqual([1, 2, 4, 5]);
});

test("NearMiss 3 says when its shortlist falls short of the target", async () => {
  const rows = rowsFrom({ a: [1, 2, 3, 4, 5], b: [0, 0.1, 0.2] });
  const { counts, warnings } = await run(rows, { kind: "nearMiss", version: 3, m: 1 });
  expect([counts, warnings]).toEqual([[1, 3], [expect.stringMatching(/only 1 row of class "a".*target of 3/)]]);
});

const clumps = rowsFrom({
  a: [
    [0, 1, "x"],
    [1, null, "y"],
    [5, 3, "y"],
    [100, null, "x"],
    [104, null, null],
    [105, null, null],
  ],
  b: [
    [50, 2, "x"],
    [51, 2, "x"],
  ],
});

test("a centroid holds the mean of what is present and the commonest category, a gap included, and descends from its nearest row", async () => {
  const { rows } = await run(clumps, { kind: "clusterCentroids" });
  expect(madeCells(rows).sort((p, q) => p[0] - q[0])).toEqual([
    [2, 2, 1],
    [103, NaN, NaN],
  ]);
  const { parent, partner, gap } = rows.recipe.made[0];
  expect([new Set(parent), [...partner], [...gap]]).toEqual([new Set([1, 4]), [...parent], [0, 0]]);
});

test("the nearest row can stand for a centroid", async () => {
  const { rows } = await run(clumps, { kind: "clusterCentroids", representative: "nearestRow" });
  expect([...rows.recipe.ids]).toEqual([1, 4, 6, 7]);
});

test("clusters far from zero are told apart", async () => {
  const rows = rowsFrom({ a: [0, 1, 2, 30, 31, 32].map((x) => 1e12 + x), b: [1e12, 1e12] });
  const centroids = valuesOf((await run(rows, { kind: "clusterCentroids" })).rows, "a");
  expect(new Set(centroids)).toEqual(new Set([1e12 + 1, 1e12 + 31]));
});

test("clustering that is large enough to share between threads gives the same centroids", async () => {
  const { cells, labels } = blobs([6000, 1200], 32);
  const rows = rowsOf(tableOf(cells, labels), "standard");
  const centroids = async (threads: number) =>
    JSON.stringify(cellsOf((await run(rows, { kind: "clusterCentroids" }, { threads })).rows));
  expect(await centroids(3)).toBe(await centroids(1));
});
