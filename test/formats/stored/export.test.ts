import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sqlText } from "#lib/formats/duckdb";
import { exportRows } from "#lib/formats/stored/export";
import { readFeatures, readLabels } from "#lib/formats/stored/load";
import { gather, range } from "#lib/ml/arrays";
import { lineageOf } from "#lib/ml/table/lineage";
import { extend, type Rows, rowsOf, select } from "#lib/ml/table/rows";
import { cellsOf, tableOf } from "../../support/tables.ts";
import { type ColumnSpec, inWorkspace, labelColumn, listed, query, store } from "./support.ts";

/** Adds one row of class 0 for each [parent, partner, gap]. */
function interpolate(rows: Rows, made: number[][], storedColumns: number[] = [], stored: number[] = []) {
  const [parent, partner] = [0, 1].map((j) => Int32Array.from(made, (row) => row[j]));
  const gap = Float32Array.from(made, (row) => row[2]);
  const added = {
    parent,
    partner,
    gap,
    storedColumns: Int32Array.from(storedColumns),
    stored: Float64Array.from(stored),
  };
  return extend(rows, added, new Int32Array(made.length));
}

/** Both downloads of a dataset after a treatment. */
function exported(count: number, specs: ColumnSpec[], treat = (rows: Rows) => rows, source = range(count)) {
  return inWorkspace(async (db, workspace) => {
    const dataset = await store(db, workspace, count, specs);
    const names = dataset.profile.columns.filter(({ role }) => role === "feature").map(({ name }) => name);
    const table = {
      ...(await readFeatures(dataset, db, { rows: source, names })),
      classes: { names: dataset.profile.classes.map(({ label }) => label) },
      labels: gather(await readLabels(dataset, db), source),
      source,
    };
    const rows = treat(rowsOf(table, "none"));
    const [csv, parquet] = ["rows.csv", "rows.parquet"].map((name) => join(workspace.folder, name));
    await exportRows({ dataset, rows, format: "csv", output: csv }, db);
    await exportRows({ dataset, rows, format: "parquet", output: parquet }, db);
    const schema = await query(db, `SELECT name FROM parquet_schema(${sqlText(parquet)})`);
    const result = await db.runAndReadAll(`FROM ${sqlText(parquet)}`);
    return {
      rows,
      csv: readFileSync(csv, "utf8"),
      names: schema.flat().slice(1),
      types: result.columnTypes().map(String),
      cells: result.getRows().map((row) => row.map((cell) => (cell === null ? null : String(cell)))),
    };
  });
}

const lines = (...texts: string[]) => `${texts.join("\n")}\n`;

test("writes the dataset's own columns, types and units, with each row's lineage", async () => {
  const specs: ColumnSpec[] = [
    { name: "id", sql: listed("VARCHAR", "r0", "r1", "r2", null), type: "categorical", role: "ignored" },
    { name: "size", sql: listed("DOUBLE", 9, 0.1, 1, 2) },
    labelColumn(listed("VARCHAR", "b", "b", "a", "a")),
    { name: "count", sql: listed("DOUBLE", 9, null, 10, 20), whole: true },
    { name: "ratio", sql: listed("FLOAT", 9, 0.1, 0.5, null) },
    { name: "day", sql: listed("DATE", null, null, "2024-02-27", "2024-03-02"), type: "time", whole: true },
    { name: "at", sql: listed("TIMESTAMP", null, null, "1970-01-01", "1970-01-02"), type: "time" },
    { name: "shop", sql: listed("VARCHAR", "x", 'a "b", c', "web", null), type: "categorical" },
  ];
  const treat = (rows: Rows) => select(interpolate(rows, [[1, 2, 0.5]]), [3, 0, 2, 0]);
  const { csv, types, cells } = await exported(4, specs, treat, Int32Array.of(1, 2, 3));
  expect(csv).toBe(
    lines(
      "id,size,class,count,ratio,day,at,shop,_source,_partner",
      "r2,1.5,a,15,0.5,2024-02-29,1970-01-01 12:00:00,web,2,3",
      'r1,0.1,b,,0.1,,,"a ""b"", c",1,',
      ",2.0,a,20,,2024-03-02,1970-01-02 00:00:00,,3,",
      'r1,0.1,b,,0.1,,,"a ""b"", c",1,',
    ),
  );
  expect(types.join(" ")).toBe("VARCHAR DOUBLE VARCHAR BIGINT FLOAT DATE TIMESTAMP VARCHAR BIGINT BIGINT");
  expect(cells[2]).toEqual([null, "2", "a", "20", null, "2024-03-02", "1970-01-02 00:00:00", null, "3", null]);
});

test.each(["feature", "ignored"] as const)("keeps every digit of %s integers and times", async (role) => {
  const signed = [2n ** 63n - 1n, -(2n ** 63n), 2n ** 53n + 1n, null];
  const unsigned = [2n ** 64n - 1n, 1n, 2n ** 63n + 3n, null];
  const times = ["9999-12-31 23:59:59.999999", "1001-02-03 04:05:06.000007", "2026-05-06 07:08:09.123457", null];
  const specs: ColumnSpec[] = [
    { name: "a", sql: listed("BIGINT", ...signed), whole: true, role },
    { name: "b", sql: listed("UBIGINT", ...unsigned), whole: true, role },
    { name: "t", sql: listed("TIMESTAMP", ...times), type: "time", role },
    { name: "huge", sql: "1e300::DOUBLE", whole: true },
    labelColumn("'y'"),
  ];
  const made = [0, 2].map((id) => [id, id, 0]);
  const { cells } = await exported(4, specs, (rows) => interpolate(rows, made));
  const stored = signed.map((_, i) =>
    [signed[i], unsigned[i], times[i], 1e300].map((cell) => cell?.toString() ?? null),
  );
  expect(cells.slice(0, 4).map((row) => row.slice(0, 4))).toEqual(stored);
  // A made feature is a double, held inside the column's type. An ignored value is a copy.
  expect(cells[4].slice(0, 2)).toEqual(stored[0].slice(0, 2));
  expect(cells[5][0]).toBe(String(2n ** 53n + (role === "ignored" ? 1n : 0n)));
});

test("widens an integer column only where a made row may leave its type", async () => {
  const specs = ["a", "b"].map((name): ColumnSpec => ({ name, sql: listed("UTINYINT", 0, 255), whole: true }));
  specs.push(labelColumn("'y'"));
  const jittered = await exported(2, specs, (rows) => interpolate(rows, [[0, 1, 1]], [1], [-4]));
  expect(jittered.types.slice(0, 2)).toEqual(["UTINYINT", "BIGINT"]);
  expect(jittered.cells[2]).toEqual(["255", "-4", "y", "0", "1"]);
  const extrapolated = await exported(2, specs, (rows) => interpolate(rows, [[1, 0, -1]]));
  expect(extrapolated.cells[2]).toEqual(["510", "510", "y", "1", "0"]);
});

test("keeps formulas as text in CSV, and leaves numbers and Parquet alone", async () => {
  const texts = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "\rx", "-1.5e3", "a=b"];
  const { csv, cells, names } = await exported(texts.length, [
    { name: "=head", sql: listed("VARCHAR", ...texts), type: "categorical" },
    { name: "-1", sql: "'@note'", type: "categorical", role: "ignored" },
    labelColumn("['-1', '+1', '=y'][least(i, 2) + 1]", 'say "a, b"'),
  ]);
  expect(csv).toBe(
    lines(
      `'=head,-1,"say ""a, b""",_source,_partner`,
      "'=1+1,'@note,-1,0,",
      "'+A1,'@note,+1,1,",
      "'-2+3,'@note,'=y,2,",
      "'@SUM(A1),'@note,'=y,3,",
      "'\tx,'@note,'=y,4,",
      `"'\rx",'@note,'=y,5,`,
      "-1.5e3,'@note,'=y,6,",
      "a=b,'@note,'=y,7,",
    ),
  );
  expect(cells.map(([text]) => text)).toEqual(texts);
  expect(names.slice(0, 3)).toEqual(["=head", "-1", 'say "a, b"']);
});

test("keeps names that differ only in case or look like stored ones, and moves an earlier lineage aside", async () => {
  const long = "é".repeat(100);
  const given = ["x", "X", long, long.toUpperCase(), "c1", "c0", "_source", "_source_1", "_Partner", "_partner"];
  const specs = given.map((name, j): ColumnSpec => ({ name, sql: `i + ${j}`, whole: true }));
  const { csv, names, cells } = await exported(1, [...specs, labelColumn("'y'")]);
  const wanted = [...given.with(6, "_source_2").with(9, "_partner_1"), "class", "_source", "_partner"];
  expect(names).toEqual(wanted);
  expect(csv).toBe(lines(wanted.join(), "0,1,2,3,4,5,6,7,8,9,y,0,"));
  expect(cells).toEqual([[..."0123456789y0".split(""), null]]);
});

test("a recipe with no rows is a header", async () => {
  const { csv, cells } = await exported(1, [{ name: "x", sql: "0.5::DOUBLE" }, labelColumn("'y'")], (rows) =>
    select(rows, []),
  );
  expect(csv).toBe(lines("x,class,_source,_partner"));
  expect(cells).toEqual([]);
});

test("many chunks come out in order, with the values that learners see", async () => {
  const count = 3000;
  const specs: ColumnSpec[] = [
    { name: "x", sql: "sqrt(i)" },
    { name: "n", sql: "i * 7 % 100", whole: true },
    { name: "text", sql: "if(i % 11 = 0, NULL, 'a category with a long name ' || i % 1100)", type: "categorical" },
    { name: "id", sql: "'row ' || i", type: "categorical", role: "ignored" },
    labelColumn("(i % 2)::VARCHAR"),
  ];
  const made = Array.from({ length: 4000 }, (_, i) => [(i * 13) % count, (i * 29) % count, (i % 97) / 97]);
  const { rows, cells, csv } = await exported(count, specs, (plain) => interpolate(plain, made));
  const { categories } = rows.table.features[2];
  const wanted = cellsOf(rows).map(([x, n, code], i) => {
    const [source, partner] = made[i - count] ?? [i, ""];
    return [x, n, categories[code], `row ${source}`, i < count ? i % 2 : 0, source, partner].join();
  });
  expect(cells.map((row) => row.join())).toEqual(wanted);
  expect(csv.replaceAll(".0,", ",").split("\n").slice(1, -1)).toEqual(wanted);
});

test("lineage follows parents, never partners, to the original rows", () => {
  const rows = rowsOf(tableOf([[0], [1], [2]], [0, 0, 0]), "none");
  const once = interpolate(rows, [
    [2, 0, 0.5],
    [1, 2, 0.5],
  ]);
  const thrice = interpolate(interpolate(once, [[3, 4, 0.5]]), [[0, 5, 0.5]]);
  const { parent, partner } = lineageOf(select(thrice, [6, 5, 4, 1]));
  expect(Array.from(parent)).toEqual([0, 2, 1, 1]);
  expect(Array.from(partner)).toEqual([2, 1, 2, -1]);
});
