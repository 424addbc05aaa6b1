import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { where } from "#lib/ml/arrays";
import { steps } from "#lib/ml/steps/registry";
import { classCounts, rowsOf, select } from "#lib/ml/table/rows";
import { Problem } from "#lib/problem";
import { blobs, cellsOf, tableOf } from "../../support/tables.ts";
import { run, stepOf } from "./run.ts";

const variants = [
  { kind: "ros", shrinkage: 1 },
  { kind: "borderlineSmote", version: 2 },
  { kind: "nearMiss", version: 2 },
  { kind: "nearMiss", version: 3 },
  { kind: "clusterCentroids", representative: "nearestRow" },
  { kind: "enn", vote: "plurality", classes: "all" },
  { kind: "tomek", ends: "larger", classes: "all" },
  { kind: "oss", classes: "all" },
  { kind: "condensedNn", classes: "all" },
];
const specs = [...steps.map(({ kind }) => ({ kind })), ...variants];

const base = blobs([60, 14, 25], 3, { gap: 0.8 });
const shaped = (change: (row: number[], i: number) => any[], options = {}) =>
  rowsOf(tableOf(base.cells.map(change), base.labels, options), "standard");
const colour = (value: number) => (value < -0.4 ? "red" : value < 0.4 ? "green" : "blue");
const plain = shaped((row) => row);
const tables = {
  "plain numbers": plain,
  duplicates: shaped((row) => row.map(Math.sign)),
  "identical rows": shaped(() => [1, 2]),
  "a constant column": shaped((row) => [7, ...row]),
  "a single feature": shaped(([x]) => [x]),
  "whole numbers": shaped((row) => row.map((value) => Math.round(5 * value) + 20), { whole: true }),
  "missing values": shaped((row, i) => [...row.map((value, j) => ((i + j) % 5 === 0 ? null : value)), null]),
  "mixed columns": shaped(([x, y, z], i) => [x, i % 7 === 0 ? null : colour(y), z]),
  "only categories": shaped((row, i) => row.map((value, j) => ((i + j) % 9 === 0 ? null : colour(value)))),
  "a class without rows": select(
    plain,
    where(99, (i) => base.labels[i] !== 1),
  ),
  "one class": select(
    plain,
    where(99, (i) => base.labels[i] === 2),
  ),
};

function planFor(rows, spec) {
  const { step, parameters } = stepOf(spec);
  return step.plan(classCounts(rows), parameters, rows.table.classes);
}

/** What holds for any step's output, whatever the data. */
function expectSound(before, after) {
  const { table, recipe } = after;
  expect(table).toBe(before.table);
  expect(after.encoding).toBe(before.encoding);

  // A row has the label of the table row that it descends from, and it descends from rows that the step was given.
  const parents = [...table.labels.keys(), ...recipe.made.flatMap((made) => [...made.parent])];
  const origin = (id: number) => (parents[id] === id ? id : origin(parents[id]));
  expect([...recipe.labels]).toEqual([...recipe.ids].map((id) => table.labels[origin(id)]));
  const given = new Set(before.recipe.ids);
  const added = recipe.made.slice(before.recipe.made.length);
  const firstNewId = parents.length - added.reduce((count, made) => count + made.parent.length, 0);
  const sources = [...recipe.ids.filter((id) => id < firstNewId), ...added.flatMap((m) => [...m.parent, ...m.partner])];
  expect(sources.filter((id) => !given.has(id))).toEqual([]);

  const [cellsBefore, cellsAfter] = [cellsOf(before), cellsOf(after)];
  table.features.forEach(({ type, whole }, j) => {
    const seen = new Set(cellsBefore.map((row) => row[j]));
    const isValid = (value: number) =>
      seen.has(value) || (type === "numeric" && (whole ? Number.isInteger(value) : Number.isFinite(value)));
    expect(cellsAfter.filter((row) => !isValid(row[j]))).toEqual([]);
  });
  expect(classCounts(after).map(Boolean)).toEqual(classCounts(before).map(Boolean));
}

/** Only a class without borderline rows can miss the planned count, and never in silence. */
function expectAsPlanned(planned, { counts, warnings }) {
  const missed = warnings.some((warning) => warning.includes("no borderline rows"));
  expect(missed ? counts : (planned ?? counts)).toEqual(counts);
}

describe.each(specs)("%j", (spec) => {
  test.each(Object.entries(tables))("gives sound rows, as planned, on %s", async (_, rows) => {
    const snapshot = () => JSON.stringify([rows.recipe, rows.encoding, rows.table]);
    const before = snapshot();
    const result = await run(rows, spec);
    expectSound(rows, result.rows);
    expectAsPlanned(planFor(rows, spec), result);
    expect(snapshot()).toBe(before);
  });

  test("gives the same rows on one thread and on three", async () => {
    const { cells, labels } = blobs([1500, 200, 500], 6, { gap: 1 });
    const rows = rowsOf(tableOf(cells, labels), "standard");
    const [one, three] = [await run(rows, spec), await run(rows, spec, { threads: 3 })];
    expect(one.counts).not.toEqual(classCounts(rows));
    expect(JSON.stringify(three.rows.recipe)).toBe(JSON.stringify(one.rows.recipe));
  });

  test("works on rows that another step made", async () => {
    const first = { kind: "smote", target: { kind: "cap", times: 2 } };
    const { rows } = await run(tables["mixed columns"], first);
    expectSound(rows, (await run(rows, spec)).rows);
  });

  test("on tiny classes, refuses just when its plan does, and never in an inner fit", async () => {
    const sizes = fc.array(fc.integer({ min: 1, max: 8 }), { minLength: 2, maxLength: 3 });
    const property = fc.asyncProperty(sizes, fc.nat(), async (counts, seed) => {
      const { cells, labels } = blobs(counts, 2, { seed });
      const rows = rowsOf(tableOf(cells, labels), "standard");
      expectSound(rows, (await run(rows, spec, { seed, inner: true })).rows);
      const [planned, applied]: any[] = await Promise.allSettled([
        (async () => planFor(rows, spec))(),
        run(rows, spec),
      ]);
      expect(applied.reason).toEqual(planned.reason);
      expect(planned.reason === undefined || planned.reason instanceof Problem).toBe(true);
      if (applied.value) expectAsPlanned(planned.value, applied.value);
    });
    await fc.assert(property, {
      seed: 1,
      numRuns: 25,
      examples: [
        [[1, 1], 0],
        [[2, 1], 0],
      ],
    });
  });
});

test("any chain of steps gives sound rows", async () => {
  const chain = fc.array(fc.constantFrom(...specs), { minLength: 2, maxLength: 4 });
  const property = fc.asyncProperty(fc.constantFrom(...Object.keys(tables)), chain, async (name, links) => {
    let rows = tables[name];
    for (const spec of links) {
      const result = await run(rows, spec, { inner: true });
      expectSound(rows, result.rows);
      rows = result.rows;
    }
  });
  await fc.assert(property, { seed: 2, numRuns: 80 });
});

test.each(steps)("$kind describes every parameter and refuses unknown ones", ({ parameters }) => {
  const fields = Object.entries<z.ZodType>(parameters.shape);
  expect(fields.filter(([, field]) => !field.description)).toEqual([]);
  expect(parameters.safeParse({ neighbours: 3 }).success).toBe(false);
});

test("a parameter name has one type in all steps", () => {
  const types = new Map<string, Set<unknown>>();
  for (const { parameters } of steps) {
    for (const [name, field] of Object.entries<any>(z.toJSONSchema(parameters).properties!)) {
      types.set(name, (types.get(name) ?? new Set()).add(field.type));
    }
  }
  expect([...types].filter(([, found]) => found.size > 1)).toEqual([]);
});
