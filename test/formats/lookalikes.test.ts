import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { columnOf, lines, load, refusal, workbookOf } from "./support.ts";

const rowsOf = <T>(row: (i: number, label: string) => T, length = 12) =>
  Array.from({ length }, (_, i) => row(i, i % 4 ? "no" : "yes"));
const measures = rowsOf((i, y) => `n${i},${(i * 7) % 5}.5,${i % 3}.25,${i % 4}.5,${y}`);
const words = rowsOf((i, y) => `${"pqr"[i % 3]},${"st"[i % 2]},${y}`);
const numbers = rowsOf((i, y) => `${i},${i % 3}.5,${y}`);

describe.each([
  ["row by row", {}],
  ["in blocks", { blockBytes: 256 }],
])("a CSV file read %s", (_, settings) => {
  const read = (texts: string[], options = {}) => load(lines(...texts), options, settings);
  const refuse = (texts: string[], options = {}) => refusal(lines(...texts), options, settings);

  test.each([
    ["years", ["name,2021,2022,2023,churn", ...measures], "name 2021 2022 2023 churn"],
    ["falling wavelengths", ["id,900,898,896,kind", ...measures], "id 900 898 896 kind"],
    ["positions", ["0,1,2", ...rowsOf((i) => `${i % 5},${i % 3},${i % 2}`)], "0 1 2"],
    ["a padded title above text", ["Made by,Eva,", "On,Monday,", "a,b,y", ...words], "a b y"],
    ["group names above text", ["Cap,,Class", "a,b,y", ...words], "a b y"],
    ["a title above two columns of text", ["Poll,", "a,y", ...rowsOf((i, y) => `${"pq"[i % 2]},${y}`)], "a y"],
    ["a title as wide as a table of text", ["Fungi, Alps, draft", "", "a,b,y", ...words], "a b y"],
    ["a title as wide as a table of numbers", ["Sales, Alps, draft", "", "a,b,y", ...numbers], "a b y"],
    ["marks for missing and a rare class", ["?,NA,rare", ...numbers.slice(1)], "c1 c2 c3"],
    [
      "a rare class in the first row alone",
      ["3.5,9.25,1.5,fraud", ...rowsOf((i) => `${i}.5,${i % 3}.25,7,ok`, 11)],
      "c1 c2 c3 c4",
    ],
    ["R's row names", ['"a" "y"', ...rowsOf((i, y) => `"${i + 1}" ${i % 3}.5 "${y}"`)], "c1 a y"],
    ["NumPy's comments", ["# made on Monday", "# a b y", ...rowsOf((i) => `${i}.5 ${i % 3} ${i % 2}`)], "a b y"],
  ])("starts in the right place with %s", async (_, texts, names) => {
    const dataset = await read(texts);
    expect([dataset.names.join(" "), dataset.rows]).toEqual([names, 12]);
  });

  test("points out a header that is repeated in a table of text", async () => {
    expect((await read(["a,b,y", ...words, "a,b,y", ...words])).warnings).toEqual([
      expect.stringMatching(/header is repeated/),
    ]);
  });

  test.each([
    ["a label that never recurs", ["name,2019,2022,2023,churn", ...measures], /options.header .*line 1/],
    ["as many marks for missing as words", ["NA,rare", ...rowsOf((i, y) => `${i},${y}`)], /options.header/],
    [
      "text alone and a serial number",
      ["rare,ID-0,ant", ...rowsOf((i, y) => `${y},ID-${i + 1},bee`)],
      /options.header/,
    ],
    ["a row of units", ["a,b,y", "kg,cm,class", ...numbers], /options.skipRows .*line 2 .*remove it/],
    ["a title with a date", ["Made,2024-01-31,Eva", "a,b,y", ...numbers], /options.skipRows .*`skipRows` to 1/],
  ])("is asked about with %s", async (_, texts, message) => {
    expect(await refuse(texts)).toMatch(message);
  });

  test.each([
    ["ditto marks", ["a,b,y", ...numbers.with(3, '3,",no').with(9, '9,",no')], /lines 5 and 11 /],
    ["ditto marks in a row", ["a,b,y", ...numbers.with(3, '3,",no').with(4, '4,",no')], /lines 5 and 6 /],
    ["an inch mark", ["a\tb\ty", "1\tx\tno", '2\t"big\tno', "3\tx\tyes", '4\t5"\tno', "5\tx\tno"], /lines 3 and 5 /],
  ])("is refused where %s would swallow rows", async (_, texts, message) => {
    expect(await refuse(texts)).toMatch(message);
  });

  test("keeps an address of two lines whole", async () => {
    const { cells } = await read([
      "a,b,y",
      '0,"1 High St, Flat 2\nLeeds, UK",yes',
      ...words.map((row) => `1${row.slice(1)}`),
    ]);
    expect(cells[0]).toEqual([0, "1 High St, Flat 2\nLeeds, UK", "yes"]);
  });

  test("matches `missing` by value among numbers", async () => {
    const texts = ["x;y", "1,5;a", "-999,0;b", "-999,00;a", "-9,99e2;b", "-999,5;a"];
    const { cells } = await read(texts, { missing: ["-999"] });
    expect(cells.map(([x]) => x)).toEqual([1.5, null, null, null, -999.5]);
  });

  test("refuses percentages among bare numbers other than 0", async () => {
    expect(await refuse(["x,y", "0,a", "0.12,b", "12%,a"])).toMatch(/"12%" in line 4 and "0.12" in line 3/);
    expect((await read(["x,y", "0,a", "12%,b"])).cells.map(([x]) => x)).toEqual([0, 12]);
  });

  test("spells booleans one way in features, and as the file does in labels", async () => {
    expect((await read(["x,y", "True,True", "FALSE,False"])).cells.flat()).toEqual(["true", "True", "false", "False"]);
  });

  test("is split at spaces between decimal commas", async () => {
    expect((await read(rowsOf((i) => `${i},5 ${i},25 ${i % 2}`))).cells[1]).toEqual([1.5, 1.25, "1"]);
  });

  test("keeps a delimiter inside single quotes, and an apostrophe", async () => {
    const { cells } = await read(rowsOf((i, y) => `${i},'O''Hara, ${"JK"[i % 2]}','${y}'`));
    expect(cells[0]).toEqual([0, "O'Hara, J", "yes"]);
  });
});

test("a last column whose first value comes late is a column", async () => {
  const texts = rowsOf((i, y) => `${i},${y},${i === 29_000 ? "note" : ""}`, 30_000);
  const { names, cells } = await load(lines(...texts), { label: "c2" });
  expect([names, cells.length, cells[29_000]]).toEqual([["c1", "c2", "c3"], 30_000, [29_000, "yes", "note"]]);
});

test("booleans as text in Parquet are spelt as typed ones are", async () => {
  const { cells } = await load({ query: "SELECT 'True' AS x, true AS z, 'True' AS y" });
  expect(cells).toEqual([["true", "true", "True"]]);
});

test("JSON keys that look like integers keep their place", async () => {
  const { names, label } = await load(lines('{"a": {"9": 1, "3": 2}, "2023": 5, "1": 0}', '{"2023": 6, "1": 1}'));
  expect([names, label]).toEqual([["a.9", "a.3", "2023", "1"], "1"]);
});

describe("dates", () => {
  test("with points follow a column that proves the month first", async () => {
    expect((await load(lines("d,e,y", "01.02.2024,01.13.2024,a"))).cells[0][0]).toBe("2024-01-02");
  });

  test.each([
    ["2024-01-10 05:00:00 EST"],
    ["Wed Jan 10 10:00:00 2024"],
    ["Wed Jan 10 11:00:00 CET 2024"],
    ["10JAN2024:10:00:00"],
  ])("such as %s are times", async (text) => {
    expect((await load(columnOf([text, text]))).cells[0][0]).toBe("2024-01-10 10:00:00");
  });

  test("in a zone with several meanings are refused", async () => {
    const text = "2024-01-10 05:00:00 IST";
    expect(await refusal(columnOf([text, text]))).toMatch(/IST" in line 2, whose time zone/);
  });
});

describe("a workbook", () => {
  const sheet = (cell: object) => [
    ["a", "b", "y"],
    [1, 2, "no"],
    [2, cell, "yes"],
  ];

  test("is refused for a formula with no saved result, unless its column or sheet is not used", async () => {
    const book = workbookOf({ Old: sheet({ formula: "A3*2", saved: 4 }), New: sheet({ formula: "A3*2" }) });
    expect(await refusal(book, { sheet: "New" })).toMatch(/Cell B3 holds a formula/);
    expect((await load(book, { sheet: "New", ignore: ["b"] })).rows).toBe(2);
    expect((await load(book, { sheet: "Old" })).cells[1]).toEqual([2, 4, "yes"]);
  });

  test("with dates above numbers asks for `header`", async () => {
    const book = workbookOf({ Data: [["id", new Date(0), "y"], ...rowsOf((i, y) => [`n${i}`, i, y])] });
    expect(await refusal(book)).toMatch(/options.header/);
  });
});

describe("the format", () => {
  test("of clock times is CSV between tabs, and is asked about between spaces", async () => {
    const clocks = rowsOf((i) => `${i}\t${8 + i}:30`);
    expect((await load(lines(...clocks))).cells[0]).toEqual([0, "8:30"]);
    expect((await load(lines("n\ta\tb\ty", ...rowsOf((i, y) => `${i}\t8:10\t9:20\t${y}`)))).reading.format).toBe("csv");
    expect(await refusal(lines(...clocks).replaceAll("\t", " "))).toMatch(/options.format .*`format`/);
  });

  test.each(["table.json", "table.arff"])("of CSV content named %s is CSV", async (name) => {
    const folder = await mkdtemp(join(tmpdir(), "ballast-named-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    await writeFile(join(folder, name), lines("a,b,y", ...numbers));
    expect((await load({ path: join(folder, name) })).reading.format).toBe("csv");
  });
});
