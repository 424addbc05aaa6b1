import { expect, test } from "vitest";
import { rowEncoder } from "#lib/ml/table/encode";
import { encodedWidth, MAX_INDICATORS } from "#lib/ml/table/encoding";
import { extend, plainRecipe, rowsOf } from "#lib/ml/table/rows";
import { cellsOf, tableOf } from "../support/tables.ts";

function encoded(rows) {
  const encode = rowEncoder(rows);
  return Array.from(rows.recipe.ids, (_, position) => {
    const out = new Float32Array(encodedWidth(rows.encoding)).fill(9);
    encode(position, out, 0);
    return Array.from(out);
  });
}

test("the fill for a missing number comes from the training rows alone", () => {
  const table = tableOf([[1], [3], [null], [1000]], [0, 0, 1, 1]);
  expect(encoded(rowsOf(table, "none", Int32Array.of(0, 1, 2)))).toEqual([[1], [3], [2]]);
});

test("standardising gives unit deviation, and leaves a constant column at zero", () => {
  const table = tableOf(
    [
      [1, 0.1],
      [5, 0.1],
    ],
    [0, 1],
  );
  expect(encoded(rowsOf(table, "standard"))).toEqual([
    [-1, 0],
    [1, 0],
  ]);
});

test("categories of another table match by text, and unseen or missing ones are all zeros", () => {
  const { encoding } = rowsOf(tableOf([["web"], ["web"], ["atm"]], [0, 0, 1]), "standard");
  const table = tableOf([["app"], ["atm"], ["web"], [null]], [0, 0, 1, 1]);
  expect(encoded({ table, encoding, recipe: plainRecipe(table) })).toEqual([
    [0, 0],
    [0, 1],
    [1, 0],
    [0, 0],
  ]);
});

test("a column of identifiers does not widen the input without bound", () => {
  const cells = Array.from({ length: 1000 }, (_, i) => [`id${i}`]);
  const table = tableOf(
    cells,
    cells.map((_, i) => i % 2),
  );
  expect(encodedWidth(rowsOf(table, "standard").encoding)).toBe(MAX_INDICATORS);
});

test.each([3.4e38, 1e300])("a cell of %d reaches a learner as a moderate number, in training or not", (extreme) => {
  const table = tableOf([[1], [2], [3], [-extreme]], [0, 0, 1, 1]);
  const { encoding } = rowsOf(table, "standard", Int32Array.of(0, 1, 2));
  expect(encoded({ table, encoding, recipe: plainRecipe(table) })[3]).toEqual([-100]);
  for (const [value] of encoded(rowsOf(table, "standard"))) expect(Math.abs(value)).toBeLessThanOrEqual(100);
});

test("rounding keeps equal columns equal and indicators exclusive, without bias", () => {
  const table = tableOf(
    [
      [0, 1, 10, 10],
      [1, 0, 17, 17],
    ],
    [0, 0],
    { whole: true },
  );
  const count = 1000;
  const made = {
    parent: new Int32Array(count),
    partner: new Int32Array(count).fill(1),
    gap: new Float32Array(count).fill(0.3),
    storedColumns: new Int32Array(),
    stored: new Float64Array(),
  };
  const cells = cellsOf(extend(rowsOf(table, "none"), made, new Int32Array(count))).slice(2);
  for (const [a, b, start, copy] of cells) expect([a + b, start % 1, copy]).toEqual([1, 0, start]);
  expect(cells.reduce((total, row) => total + row[2], 0) / count).toBeCloseTo(12.1, 2);
});
