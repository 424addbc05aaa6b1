import { describe, expect, test } from "vitest";
import { lines, load, refusal, workbookOf, zipOf } from "./support.ts";

describe("Parquet", () => {
  test("types carry over, with NaN and infinity as missing and times in UTC", async () => {
    const query = `FROM (VALUES
      (1, 2.0::DOUBLE, 1.25, TIMESTAMP '2024-01-02', TIMESTAMPTZ '2024-01-02 03:00:00+02', true, '007', 1.0::FLOAT),
      (NULL, 'nan', NULL, NULL, NULL, NULL, 'NA', 0),
      (3, '-inf', 2.5, '2024-01-03', NULL, false, NULL, 1)) AS t(i, f, d, day, moment, flag, code, y)`;
    const { cells, columns, warnings } = await load({ query });
    expect(cells).toEqual([
      [1, 2, 1.25, "2024-01-02", "2024-01-02 01:00:00", "true", "007", "1"],
      [null, null, null, null, null, null, "NA", "0"],
      [3, null, 2.5, "2024-01-03", null, "false", null, "1"],
    ]);
    expect(columns.map(({ missing }) => missing)).toEqual([1, 2, 1, 1, 2, 1, 1, 0]);
    expect(columns.filter(({ whole }) => whole).map(({ name }) => name)).toEqual(["i", "f", "day"]);
    expect(warnings).toEqual(['Infinite values in "f" are read as missing.']);
  });

  test("a fraction between whole extremes is found", async () => {
    const { columns } = await load({ query: "SELECT unnest([1, 1.5, 2])::DOUBLE AS x, 'a' AS y" });
    expect(columns[0].whole).toBe(false);
  });

  test("roles, `missing` and `labelMap` apply", async () => {
    const query = "FROM (VALUES (1, 10.0::DOUBLE, -999, '7'), (2, 20, 5, '08')) AS t(y, zip, x, n)";
    const options = { label: "y", categorical: ["zip"], numeric: ["n"], missing: ["-999"], labelMap: { 2: "two" } };
    expect((await load({ query }, options)).cells).toEqual([
      ["1", "10", null, 7],
      ["two", "20", 5, 8],
    ]);
    expect(await refusal({ query: "SELECT 'red' AS x, 'a' AS y" }, { numeric: ["x"] })).toMatch(
      /options.numeric .*red/,
    );
  });

  test("a pandas index is not taken for the label", async () => {
    const { label, warnings } = await load({ query: "SELECT 1 AS x, 'a' AS y, 5 AS __index_level_0__" });
    expect([label, warnings[0]]).toEqual(["y", expect.stringContaining("pandas index")]);
  });

  test("a row with no label is refused, or dropped on request", async () => {
    const query = "FROM (VALUES (1, 'a'), (NULL, NULL), (3, 'b')) AS t(x, y)";
    expect(await refusal({ query })).toMatch(/options.missingLabels .*row 2\./);
    expect(await load({ query }, { missingLabels: "drop" })).toMatchObject({ rows: 2, columns: [{ missing: 0 }, {}] });
  });

  test("lists are refused unless ignored, and so are no rows and a damaged file", async () => {
    const query = "SELECT {a: 1, b: [2]} AS nested, 1 AS x, 'a' AS y";
    expect(await refusal({ query })).toMatch(/options.ignore .*"nested"/);
    expect((await load({ query }, { ignore: ["nested"] })).names).toEqual(["nested", "x", "y"]);
    expect(await refusal({ query: "SELECT 1 AS x, 2 AS y LIMIT 0" })).toMatch(/no rows/);
    expect(await refusal("PAR1\x15\x04 cut short")).toMatch(/^UNREADABLE_FILE .*Parquet/);
  });
});

describe("JSON", () => {
  const records = [
    { id: 1, at: { city: "Bern" }, v: [0.5, 2], ok: true, y: 1 },
    { y: 0, v: ["1.5", null], at: null, id: 2, note: 'a "}" \\' },
  ];

  test.each([
    ["lines", lines(...records.map((record) => JSON.stringify(record)))],
    ["a list", JSON.stringify(records, null, 2)],
    ["a list inside an object", JSON.stringify({ data: records })],
  ])("%s of records are flattened, and matched by key", async (_, text) => {
    const { names, label, cells } = await load(text);
    expect([names, label]).toEqual([["id", "at.city", "v.0", "v.1", "ok", "y", "note"], "y"]);
    expect(cells).toEqual([
      [1, "Bern", 0.5, 2, "true", "1", null],
      [2, null, 1.5, null, null, "0", 'a "}" \\'],
    ]);
  });

  test("long integers keep their digits, and Python's NaN is missing", async () => {
    const { cells } = await load('{"id": 9007199254740993, "x": NaN, "z": 0.30000000000000004, "y": "NaN1"}');
    expect(cells).toEqual([["9007199254740993", null, 0.30000000000000004, "NaN1"]]);
  });

  test.each([
    ['{"x": 1, "y": "a"}\n{"x": 2, "y": }\n', /line 2 is not valid JSON/],
    ['[{"x": 1, "y": "a"},\n{"x": 2', /line 2 is never closed/],
    ['[{"x": 1, "y": "a"},', /list of records is never closed/],
    ["[[1, 2], [3, 4]]", /where a record belongs/],
    ['{"x": {"0": 1, "1": 2}, "y": {"0": "a", "1": "b"}}', /orient="records"/],
    ['{"a.b": 1, "a": {"b": 2}, "y": 1}\n{"y": 2}', /Two values in line 1/],
    ["[]", /no rows/],
  ])("%j is refused", async (text, message) => {
    expect(await refusal(text)).toMatch(message);
  });
});

describe("ARFF", () => {
  const header = [
    "% a comment",
    "@RELATION 'r r'",
    "@attribute 'the size' NUMERIC % in metres",
    "@attribute grade {1, 2,'it\\'s, 3', NA}",
    "@attribute day date 'dd/MM/yyyy'",
    "@attribute class {no,yes}",
    "@data",
  ];

  test("declared types hold, in dense and sparse rows", async () => {
    const rows = [
      "1.5, 2, 01/02/2024, yes % note",
      "?,'it\\'s, 3',?,no, {2}",
      "",
      "{2 03/04/2024}",
      "{0 7, 1 NA, 2 ?, 3 yes}",
    ];
    const { names, cells, warnings } = await load(lines(...header, ...rows));
    expect(names).toEqual(["the size", "grade", "day", "class"]);
    expect(cells).toEqual([
      [1.5, "2", "2024-02-01", "yes"],
      [null, "it's, 3", null, "no"],
      [0, "1", "2024-04-03", "no"],
      [7, "NA", null, "yes"],
    ]);
    expect(warnings).toEqual([expect.stringContaining("weights")]);
  });

  test("KEEL's ranges, outputs and nulls are read", async () => {
    const text = lines(
      "@relation r",
      "@attribute c {very low, high}",
      "@attribute x integer[1, 5]",
      "@inputs x",
      "@outputs c",
      "@data",
      "very low, <null>",
      "high, 4",
    );
    const { label, cells, reading } = await load(text);
    expect([label, cells.flat(), reading.format]).toEqual(["c", ["very low", null, "high", 4], "keel"]);
  });

  test.each([
    ["big,1,?,no", /Line 8 .*"big" for "the size"/],
    ["1,1,?,maybe", /Line 8 .*declared values/],
    ["1,1,31/02/2024,no", /Line 8 .*a date/],
    ["1,1,no", /Line 8 .*3 values for 4/],
    ["{4 1}", /Line 8 .*out of range/],
    ["1,'1,?,no", /Line 8 .*never closed/],
  ])("the row %j is refused", async (row, message) => {
    expect(await refusal(lines(...header, row))).toMatch(message);
  });
});

describe("LIBSVM", () => {
  test("absent features are 0, and +1 is the class 1", async () => {
    const { names, cells } = await load(lines("# head", "+1 qid:4 1:0.5 3:-2 # note", "-1", "1 2:1e2 "));
    expect(names).toEqual(["c1", "c2", "c3", "label"]);
    expect(cells).toEqual([
      [0.5, 0, -2, "1"],
      [0, 0, 0, "-1"],
      [0, 100, 0, "1"],
    ]);
  });

  test("columns are named by index, and `features` adds those that the file never mentions", async () => {
    expect((await load(lines("1 0:5 1:2"), { features: 3 })).names).toEqual(["c0", "c1", "c2", "label"]);
  });

  test("a table of clock times is not mistaken for it", async () => {
    expect((await load(lines("n\tat\ty", "1\t10:30\ta", "2\t11:45\tb"))).reading.format).toBe("csv");
  });

  test.each([
    ["1 1:x", /Line 2 .*"1:x"/],
    ["1,2 1:1", /Line 2 .*several labels/],
    ["1 2:1 2:3", /Line 2 .*twice/],
    ["1 99999999999:1", /BALLAST_MAX_COLUMNS/],
  ])("the row %j is refused", async (row, message) => {
    expect(await refusal(lines("0 1:1", row))).toMatch(message);
  });
});

describe("xlsx", () => {
  const table = [
    ["Payments"],
    [],
    [null, "amount", "seen", "ok", "y"],
    [null, 1.5, new Date("2024-03-30T01:00:00Z"), true, 1],
    [null, "2", null, false, 0],
  ];

  test("the one sheet with a table is read, from below its title", async () => {
    const book = workbookOf({ Notes: [["Read me"]], Data: table.with(0, [null, "Payments"]), Empty: [] });
    const { names, cells, reading } = await load(zipOf({ "book.xlsx": book }));
    expect(names).toEqual(["amount", "seen", "ok", "y"]);
    expect(cells).toEqual([
      [1.5, "2024-03-30 01:00:00", "true", "1"],
      [2, null, "false", "0"],
    ]);
    expect(reading).toMatchObject({ format: "xlsx", sheet: "Data", skipRows: 2, compression: "zip" });
  });

  test("an empty margin under a title is no column", async () => {
    expect((await load(workbookOf({ Data: table }))).names).toEqual(["amount", "seen", "ok", "y"]);
  });

  test("several tables need `sheet`", async () => {
    const book = workbookOf({ Train: table, Test: table.slice(0, 4) });
    expect(await refusal(book)).toMatch(/options.sheet .*"Train", "Test"/);
    expect((await load(book, { sheet: "Test" })).rows).toBe(1);
  });

  test("a damaged workbook is refused", async () => {
    expect(await refusal(zipOf({ "xl/workbook.xml": "<workbook" }))).toMatch(/^UNREADABLE_FILE .*workbook/);
  });
});
