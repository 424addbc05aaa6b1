import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { range } from "#lib/ml/arrays";
import { seededRandom } from "#lib/ml/random";
import { kMeans } from "#lib/ml/samplers/clustering/k-means";
import { supportVectors } from "#lib/ml/samplers/svm/support-vectors";
import { rowsOf } from "#lib/ml/table/rows";
import { cellsOf, contextOf, tableOf } from "../../support/tables.ts";
import { deviation, mean, run, times } from "./run.ts";

const fixture = JSON.parse(
  readFileSync(new URL("../../fixtures/samplers/imbalanced-learn.json", import.meta.url), "utf8"),
);

function rowsNamed(name: string) {
  const { cells, labels } = fixture.data[name];
  return rowsOf(tableOf(name === "mixed" ? cells.map(([x, y, code]) => [x, y, String(code)]) : cells, labels), "none");
}

const named = (cases: any[]) => cases.map((entry) => [JSON.stringify(entry.step), entry.data, entry]);

test.each(named(fixture.deterministic))("%s keeps imbalanced-learn's rows of %s", async (_, data, { step, kept }) => {
  const rows = rowsNamed(data);
  const bits = Buffer.from(kept, "hex");
  const expected = [...rows.recipe.ids].filter((id) => (bits[id >> 3] >> (7 - (id & 7))) & 1);
  expect([...(await run(rows, step)).rows.recipe.ids]).toEqual(expected);
});

const SEEDS = 60;

test.each(named(fixture.random))("%s has imbalanced-learn's distribution on %s", async (_, data, { step, classes }) => {
  const rows = rowsNamed(data);
  const byClass: number[][][] = classes.map(() => []);
  const countsBySeed: number[][] = [];
  for (let seed = 0; seed < SEEDS; seed++) {
    const { rows: output, counts } = await run(rows, step, { seed });
    countsBySeed.push(counts);
    cellsOf(output).forEach((row, i) => byClass[output.recipe.labels[i]].push(row));
  }
  classes.forEach(({ count, means, deviations }, label) => {
    const counts = countsBySeed.map((ofSeed) => ofSeed[label]);
    // imbalanced-learn rounds each share in these two, and so misses its own target.
    const rounding = ["adasyn", "kmeansSmote"].includes(step.kind) ? 0.05 * count : 0;
    expect(Math.abs(mean(counts) - count)).toBeLessThanOrEqual(rounding + (4 * deviation(counts)) / Math.sqrt(SEEDS));
    means.forEach((expected, j) => {
      const column = byClass[label].map((row) => row[j]);
      expect(Math.abs(mean(column) - expected) / deviations[j]).toBeLessThan(0.08);
      expect(Math.abs(deviation(column) / deviations[j] - 1)).toBeLessThan(0.05);
    });
  });
});

test.each(["binary", "multi"])("the SVM finds LIBSVM's support vectors of %s", async (name) => {
  const rows = rowsNamed(name);
  const found = (await supportVectors(rows, [...rows.table.classes.names.keys()], 1, contextOf())).flatMap((s) => [
    ...s,
  ]);
  const expected: number[] = fixture.supportVectors[name];
  // Both stop at a tolerance, which leaves a row on the very margin to chance.
  const differing = [...found.filter((id) => !expected.includes(id)), ...expected.filter((id) => !found.includes(id))];
  expect(differing.length).toBeLessThanOrEqual(2);
});

test.each([3, 25, 150])("k-means with %i clusters is as tight as scikit-learn's", async (clusterCount) => {
  const { cells } = fixture.data.multi;
  const sums: number[] = [];
  for (let seed = 0; seed < 20; seed++) {
    const task = { positions: range(cells.length), clusterCount, random: seededRandom(seed) };
    const { clusters } = await kMeans(rowsNamed("multi"), task, contextOf().threads);
    const groups = times(clusterCount, (cluster) => cells.filter((_, i) => clusters[i] === cluster));
    const squares = groups.flatMap((group) =>
      times(4, (j) => group.length * deviation(group.map((row) => row[j])) ** 2),
    );
    sums.push(mean(squares) * squares.length);
  }
  expect(mean(sums)).toBeLessThan(1.02 * fixture.sumOfSquares[clusterCount]);
});
