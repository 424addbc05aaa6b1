import fc from "fast-check";
import { expect, test } from "vitest";
import { rowsOf } from "#lib/ml/table/rows";
import { blobs, tableOf } from "../../support/tables.ts";
import { rowsFrom, run, times, valuesOf } from "./run.ts";

const idsOf = async (rows, spec, options = {}) => [...(await run(rows, spec, options)).rows.recipe.ids];
const everyClass = { classes: "all", onEmptyClass: "allow" };

test("a duplicate in another class is a row's neighbour, and the row itself is not", async () => {
  const rows = rowsOf(tableOf([[0], [0], [9]], ["A", "B", "A"]), "none");
  expect(await idsOf(rows, { kind: "enn", k: 1, ...everyClass })).toEqual([2]);
  expect(await idsOf(rows, { kind: "tomek", ...everyClass })).toEqual([2]);
});

test("a class that cleaning would erase is protected by default, and either way the caller hears of it", async () => {
  const rows = rowsFrom({ a: times(10, (i) => i), b: [2.5, 6.5] });
  const guarded = await run(rows, { kind: "enn", classes: "all" });
  expect(valuesOf(guarded.rows, "b")).toEqual([2.5, 6.5]);
  expect(guarded.warnings).toContainEqual(expect.stringMatching(/would erase class "b" \(2 rows\)/));
  const allowed = await run(rows, { kind: "enn", ...everyClass });
  expect(allowed.counts[1]).toBe(0);
  expect(allowed.warnings).toContainEqual(expect.stringMatching(/erased class "b"/));
});

test("a step after a cleaner skips the class that it erased", async () => {
  const rows = rowsFrom({ a: times(30, (i) => i), b: [14.5], c: times(8, (i) => 100 + i) });
  const cleaned = await run(rows, { kind: "enn", vote: "majority", ...everyClass });
  expect((await run(cleaned.rows, { kind: "smote" })).counts).toEqual([30, 0, 30]);
});

test.each([
  ["unanimous", ["b", "b", "b", "a"], false],
  ["majority", ["b", "b", "b", "a"], true],
  ["majority", ["b", "b", "a", "c"], false],
  ["plurality", ["b", "b", "a", "c"], true],
  ["plurality", ["b", "b", "c", "c"], true],
  ["plurality", ["b", "b", "a", "a"], false],
])("by a %s vote of %j, a row of b stays: %s", async (vote, neighbours, stays) => {
  const rows = rowsOf(
    tableOf(
      times(5, (i) => [i]),
      ["b", ...neighbours],
    ),
    "none",
  );
  expect((await idsOf(rows, { kind: "enn", k: 4, vote, ...everyClass })).includes(0)).toBe(stays);
});

test.each([
  [{}, [10, 20, 20.1]],
  [{ classes: "all" }, [10, 20, 20.1, 10.1]],
  [{ classes: "all", ends: "larger" }, [10, 20]],
])("tomek with %j drops %j", async (parameters, dropped) => {
  const byClass = { a: [0, 1, 2, 10, 20], b: [20.1, 30, 31], c: [10.1, 40] };
  const { rows } = await run(rowsFrom(byClass), { kind: "tomek", ...parameters });
  const left = ["a", "b", "c"].flatMap((name) => valuesOf(rows, name));
  expect(
    Object.values(byClass)
      .flat()
      .filter((x) => !left.includes(x)),
  ).toEqual(dropped);
});

test("cleaners compare categories, and their codes are no numbers", async () => {
  const rows = rowsFrom({
    a: [
      [0, "p"],
      [1, "p"],
      [0.1, "q"],
    ],
    b: [
      [0.2, "r"],
      [1.2, "r"],
    ],
  });
  expect(await idsOf(rows, { kind: "enn", k: 1, ...everyClass })).toEqual([0, 1, 2, 3, 4]);
});

test("outputEnn keeps a row if three of the five nearest outputs carry its label, whatever its features", async () => {
  const rows = rowsFrom({ a: times(7, () => 0), b: times(7, () => 0) });
  // Row 6 is scored like class b, and rows 12 and 13 like class a; outputs coincide, so the lowest positions vote.
  const scoredAsB = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0];
  const learnerOutputs = () => Promise.resolve(Float64Array.from(scoredAsB.flatMap((p) => [1 - p, p])));
  expect(await idsOf(rows, { kind: "outputEnn" }, { learnerOutputs })).toEqual([0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 11]);
});

test("repeatedEnn is ENN run until nothing changes or a class falls below the smallest", async () => {
  const property = fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 7 }), async (seed, k) => {
    const { cells, labels } = blobs([120, 15, 60], 2, { seed });
    const rows = rowsOf(
      tableOf(
        cells.map((row) => row.map((x) => Math.round(8 * x))),
        labels,
      ),
      "none",
    );
    let [expected, before] = [{ rows, counts: [120, 15, 60] }, 0];
    while (expected.rows.recipe.ids.length !== before && Math.min(...expected.counts) >= 15) {
      before = expected.rows.recipe.ids.length;
      fc.pre(expected.counts[0] !== 15);
      expected = await run(expected.rows, { kind: "enn", k, onEmptyClass: "allow" });
    }
    expect(await idsOf(rows, { kind: "repeatedEnn", k, onEmptyClass: "allow" })).toEqual([...expected.rows.recipe.ids]);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("condensedNn keeps what one plain scan from some first row keeps", async () => {
  const property = fc.asyncProperty(fc.nat(), async (seed) => {
    const { cells, labels } = blobs([50, 10], 2, { seed });
    const distance = (a: number, b: number) => Math.hypot(cells[a][0] - cells[b][0], cells[a][1] - cells[b][1]);
    const scan = (first: number) => {
      const store = [first, ...times(10, (i) => 50 + i)];
      for (let row = 0; row < 50; row++) {
        if (store.toSorted((a, b) => distance(row, a) - distance(row, b))[0] >= 50) store.push(row);
      }
      return store.sort((a, b) => a - b);
    };
    const kept = await idsOf(rowsOf(tableOf(cells, labels), "none"), { kind: "condensedNn" }, { seed });
    expect(times(50, scan)).toContainEqual(kept);
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
});

test.each(["condensedNn", "oss"])("%s cuts a well separated class to one row", async (kind) => {
  const rows = rowsFrom({ a: times(20, (i) => i), b: times(5, (i) => 100 + i) });
  expect((await run(rows, { kind })).counts).toEqual([1, 5]);
});

test("with all classes, the smallest is condensed against the others", async () => {
  const rows = rowsFrom({ a: times(20, (i) => i), b: [-102, -101, -100, 100, 101, 102] });
  const kept = valuesOf((await run(rows, { kind: "condensedNn", classes: "all" })).rows, "b");
  expect(kept.map(Math.sign)).toEqual([-1, 1]);
});
