import { expect, test } from "vitest";
import { rowEncoder } from "#lib/ml/table/encode";
import { encodedWidth, MAX_INDICATORS } from "#lib/ml/table/encoding";
import { plainRecipe, rowsOf } from "#lib/ml/table/rows";
import { tableOf } from "../support/tables.ts";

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
