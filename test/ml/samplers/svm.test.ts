import { expect, test } from "vitest";
import { range, sum } from "#lib/ml/arrays";
import { loadPoints } from "#lib/ml/samplers/svm/rbf";
import { solveMargin } from "#lib/ml/samplers/svm/solver";
import { createOptimiser } from "#lib/ml/samplers/svm/working-set";
import { rowsOf } from "#lib/ml/table/rows";
import { blobs, contextOf, tableOf } from "../../support/tables.ts";

function solve({ cells, labels }, { cost, gamma, threads = 1 }) {
  const points = loadPoints(rowsOf(tableOf(cells, labels), "none"), range(cells.length), gamma);
  const margin = { points, firstCount: labels.indexOf(1), cost };
  return solveMargin(margin, createOptimiser(), contextOf({ threads }).threads);
}

test("two points get the coefficients ±1 / (1 − K)", async () => {
  const { coefficients } = await solve({ cells: [[0], [1]], labels: [0, 1] }, { cost: 10, gamma: Math.LN2 });
  expect([...coefficients]).toEqual([expect.closeTo(2, 4), expect.closeTo(-2, 4)]);
});

test.each([
  ["overlapping classes", 1, (x: number) => x],
  ["a high cost", 30, (x: number) => x],
  ["duplicates in both classes", 1, Math.round],
])("over several working sets, the solution is optimal with %s", async (_, cost, change) => {
  const { cells: drawn, labels } = blobs([2400, 600], 3);
  const cells = drawn.map((row) => row.map(change));
  const { coefficients, converged } = await solve({ cells, labels }, { cost, gamma: 0.3 });
  const supports = [...coefficients.keys()].filter((i) => coefficients[i] !== 0);
  let [top, bottom] = [-Infinity, Infinity];
  cells.forEach(([x, y, z], i) => {
    let slope = labels[i] === 0 ? 1 : -1;
    for (const j of supports) {
      slope -=
        coefficients[j] * Math.exp(-0.3 * ((x - cells[j][0]) ** 2 + (y - cells[j][1]) ** 2 + (z - cells[j][2]) ** 2));
    }
    const floor = labels[i] === 0 ? 0 : -cost;
    expect(coefficients[i] >= floor && coefficients[i] <= floor + cost).toBe(true);
    if (coefficients[i] < floor + cost) top = Math.max(top, slope);
    if (coefficients[i] > floor) bottom = Math.min(bottom, slope);
  });
  expect(converged).toBe(true);
  expect(top - bottom).toBeLessThan(2e-3);
  expect(sum(coefficients)).toBeCloseTo(0, 8);
});

test("a fit that is large enough to share between threads gives the same coefficients", async () => {
  const data = blobs([2400, 600], 120);
  const [one, three] = [
    await solve(data, { cost: 1, gamma: 0.01 }),
    await solve(data, { cost: 1, gamma: 0.01, threads: 3 }),
  ];
  expect(three).toEqual(one);
});
