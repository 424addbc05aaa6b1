import fc from "fast-check";
import { expect, test } from "vitest";
import { Dictionary } from "#lib/formats/stored/dictionary";
import { readFeatures, readLabels } from "#lib/formats/stored/load";
import { scan } from "#lib/formats/stored/scan";
import { blockOf, type Matrix, offsetOf } from "#lib/ml/table/matrix";
import { inWorkspace, labelColumn, listed, store } from "./support.ts";

const rowsIn = (values: Matrix) =>
  Array.from({ length: values.rows }, (_, i) =>
    Array.from(blockOf(values, i).subarray(offsetOf(values, i), offsetOf(values, i) + values.columns)),
  );

test("loads numbers, times and categories in the order asked for, with NaN for null", () =>
  inWorkspace(async (db, workspace) => {
    const dataset = await store(db, workspace, 3, [
      { name: "n", sql: listed("SMALLINT", -3, null, 7), whole: true },
      labelColumn(listed("VARCHAR", "b", "a", "b")),
      { name: "day", sql: listed("DATE", "1970-01-11", "1969-12-31", null), type: "time", whole: true },
      { name: "N", sql: listed("VARCHAR", "web", null, "a long name, ünïcödé"), type: "categorical" },
      { name: "at", sql: listed("TIMESTAMP", null, "1970-01-02 06:00", "1970-01-01"), type: "time", role: "ignored" },
    ]);
    const { features, values } = await readFeatures(dataset, db, { names: ["at", "N", "n", "day"] });
    expect(features).toEqual([
      { name: "at", type: "numeric", whole: false, categories: [] },
      { name: "N", type: "categorical", whole: false, categories: ["a long name, ünïcödé", "web"] },
      { name: "n", type: "numeric", whole: true, categories: [] },
      { name: "day", type: "numeric", whole: true, categories: [] },
    ]);
    expect(rowsIn(values)).toEqual([
      [NaN, 1, -3, 10],
      [1.25, NaN, NaN, -1],
      [0, 0, 7, NaN],
    ]);
    expect(Array.from(await readLabels(dataset, db))).toEqual([1, 0, 1]);
    await expect(readFeatures(dataset, db, { names: ["x"] })).rejects.toMatchObject({ reason: "UNKNOWN_COLUMN" });
    await expect(readFeatures(dataset, db, { names: ["n"], rows: Int32Array.of(1, 0) })).rejects.toThrow("ascend");
    await expect(readFeatures(dataset, db, { names: ["n"], rows: Int32Array.of(3) })).rejects.toThrow("0 of the 1");
  }));

test("any selection of rows gets its own values, and only its own categories", () =>
  inWorkspace(async (db, workspace) => {
    const count = 10_000;
    const numbers = Array.from({ length: 11 }, (_, j) => ({ name: `x${j}`, sql: `i * 16 + ${j}` }));
    // Long texts share their length and first bytes, so that only their pointers tell them apart.
    const textOf = (i: number) => (i % 2 === 0 ? `s${i % 1500}` : `the same beginning ${10_000 + (i % 3001)}`);
    const sql = "if(i % 2 = 0, 's' || i % 1500, 'the same beginning ' || 10000 + i % 3001)";
    const dataset = await store(db, workspace, count, [
      ...numbers,
      { name: "text", sql, type: "categorical" },
      labelColumn("'a label longer than twelve bytes ' || i % 7"),
    ]);
    const names = ["text", ...numbers.map(({ name }) => name)];
    const expectRows = async (rows: number[], selection?: Int32Array) => {
      const { features, values } = await readFeatures(dataset, db, { rows: selection, names });
      const { categories } = features[0];
      expect(categories).toEqual([...new Set(rows.map(textOf))].sort());
      expect(rowsIn(values).map(([code, ...rest]) => [categories[code], ...rest].join())).toEqual(
        rows.map((i) => [textOf(i), ...numbers.map((_, j) => i * 16 + j)].join()),
      );
    };
    const all = Array.from({ length: count }, (_, i) => i);
    await expectRows(all);
    await expectRows([], new Int32Array());
    const rowArbitrary = fc.oneof(fc.nat(count - 1), fc.constantFrom(0, 2047, 2048, 4095, 4096, count - 1));
    await fc.assert(
      fc.asyncProperty(fc.uniqueArray(rowArbitrary, { maxLength: 60 }), (rows) =>
        expectRows(
          rows.sort((a, b) => a - b),
          Int32Array.from(rows),
        ),
      ),
      { seed: 1, numRuns: 25 },
    );
    expect(Array.from(await readLabels(dataset, db))).toEqual(all.map((i) => i % 7));
  }));

test("a table too wide for one query is read in several", () =>
  inWorkspace(async (db, workspace) => {
    const columns = Array.from({ length: 4200 }, (_, j) => ({ name: `x${j}`, sql: `i + ${j}` }));
    const dataset = await store(db, workspace, 3, [...columns, labelColumn("'a'")]);
    const { values } = await readFeatures(dataset, db, {
      names: columns.map(({ name }) => name),
      rows: Int32Array.of(0, 2),
    });
    expect(rowsIn(values)).toEqual([0, 2].map((i) => columns.map((_, j) => i + j)));
  }));

test("a dictionary that forgets still gives every row its own text", () =>
  inWorkspace(async (db, workspace) => {
    const dataset = await store(db, workspace, 5000, [labelColumn("'t' || i % 50")]);
    const dictionary = new Dictionary({ remembered: 7 });
    const codes = rowsIn(await scan(dataset, db, undefined, [{ sql: "c0", dictionary }]));
    expect(codes.map(([code]) => dictionary.texts[code])).toEqual(codes.map((_, i) => `t${i % 50}`));
    expect(dictionary.texts.length).toBeGreaterThan(50);
  }));
