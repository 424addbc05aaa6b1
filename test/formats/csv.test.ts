import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { lines, load, refusal, zipOf } from "./support.ts";

const header = ["amount", "day", "city", "count", "fraud"];
const rows = [
  ["1234.5", "2024-01-13", "Zürich", "3", "yes"],
  ["-2.25", "2024-02-01", "New York", "", "no"],
  ["", "2024-02-03", "", "12", "no"],
  ["0.5", "2024-12-05", "Zürich", "7", "no"],
];
const expected = [
  [1234.5, "2024-01-13", "Zürich", 3, "yes"],
  [-2.25, "2024-02-01", "New York", null, "no"],
  [null, "2024-02-03", null, 12, "no"],
  [0.5, "2024-12-05", "Zürich", 7, "no"],
];

function saved(body: string[][], delimiter = ",", spell = (cell: string) => cell) {
  return lines(...[header, ...body].map((row) => row.map(spell).join(delimiter)));
}

const dates = (pattern: string) => (cell: string) => cell.replace(/^(\d{4})-(\d\d)-(\d\d)$/, pattern);
const monthName = (cell: string) =>
  dates("$3 $2 $1")(cell).replace(/ (\d\d) /, (_, m) => ` ${{ "01": "Jan", "02": "Feb", 12: "Dec" }[m]} `);

/** Each gives the dataset of the clean file. */
const forms: Record<string, (body: string[][]) => string | Uint8Array> = {
  "a clean file": (body) => saved(body),
  tabs: (body) => saved(body, "\t"),
  bars: (body) => saved(body, "|"),
  "semicolons with decimal commas": (body) => saved(body, ";", (cell) => cell.replace(".", ",")),
  "thousands points": (body) => saved(body, ";", (cell) => cell.replace(".", ",").replace("1234", "1.234")),
  "thousands commas": (body) => saved(body, ",", (cell) => cell.replace("1234.5", '"1,234.5"')),
  "a byte-order mark": (body) => `\ufeff${saved(body)}`,
  CRLF: (body) => saved(body).replaceAll("\n", "\r\n"),
  "CR alone": (body) => saved(body).replaceAll("\n", "\r"),
  "mixed line ends": (body) => saved(body).replace("\n", "\r\n"),
  "CRLF in the last line alone": (body) => `${saved(body).trimEnd()}\r\n`,
  "LF in the last lines alone": (body) =>
    saved(body)
      .replaceAll("\n", "\r\n")
      .replace(/\r(\n.*)\r\n$/, "$1\n"),
  "no last line end": (body) => saved(body).trimEnd(),
  "a title": (body) => `Card payments, 2024\n\n${saved(body)}`,
  "a title and CRLF": (body) => `Card payments\n\n${saved(body)}`.replaceAll("\n", "\r\n"),
  "a title with another line end": (body) => `Card payments\r\n\r${saved(body)}`,
  "CRLF below a title with LF": (body) => `"Card payments"\n\n${saved(body).replaceAll("\n", "\r\n")}`,
  "a byte-order mark and quotes": (body) => `\ufeff${saved(body, ",", (cell) => `"${cell}"`)}`,
  "blank rows around the names": (body) => `\n\n${saved(body).replace("\n", "\n\n\n")}`.replaceAll("\n", "\r\n"),
  "a title padded with commas": (body) => `Card payments,,,,\nExported,2024-12-31,,,\n,,,,\n${saved(body)}`,
  "group names above the names": (body) => `Payment,,Place,,\n${saved(body)}`,
  "comment lines": (body) => `# made by a script, version 2\n# units: EUR\n${saved(body)}`,
  "Excel's separator line": (body) => `sep=;\n${saved(body, ";")}`,
  "blank rows": (body) => `\n${saved(body).replaceAll("yes\n", "yes\n\n")}\n\n`,
  "rows of spaces or bare commas": (body) => `${saved(body)}  \n,,,,\n`,
  "spaces after commas": (body) => saved(body, ", "),
  "spaces around quotes": (body) => saved(body, " ,  ", (cell) => `"${cell}"`),
  "an empty last column": (body) => saved(body).replaceAll("\n", ",\n"),
  "? for missing": (body) => saved(body, ", ", (cell) => cell || "?"),
  "NA for missing": (body) => saved(body, ",", (cell) => cell || "NA"),
  "double quotes": (body) => saved(body, ",", (cell) => `"${cell}"`),
  "labels in single quotes": (body) => saved(body, ",", (cell) => cell.replace(/^(yes|no)$/, "'$1'")),
  "day first": (body) => saved(body, ",", dates("$3/$2/$1")),
  "month first": (body) => saved(body, ",", dates("$2/$3/$1")),
  "dates with points": (body) => saved(body, ",", dates("$3.$2.$1")),
  "month names": (body) => saved(body, ",", monthName),
  gzip: (body) => gzipSync(saved(body)),
  zip: (body) => zipOf({ "DATA.CSV": saved(body) }),
};

// The larger file goes past the sample, and so through DuckDB's reader where its form allows.
describe.each([1, 2000])("%i copies of the rows, saved with", (copies) => {
  const body = Array.from({ length: copies }, () => rows).flat();

  test.each(Object.keys(forms))("%s", async (form) => {
    const dataset = await load(forms[form](body));
    expect(dataset.columns).toEqual([
      { name: "amount", type: "numeric", role: "feature", missing: copies, whole: false },
      { name: "day", type: "time", role: "feature", missing: 0, whole: true },
      { name: "city", type: "categorical", role: "feature", missing: copies, whole: false },
      { name: "count", type: "numeric", role: "feature", missing: copies, whole: true },
      { name: "fraud", type: "categorical", role: "label", missing: 0, whole: false },
    ]);
    expect(dataset.counts).toEqual({ no: 3 * copies, yes: copies });
    expect([...dataset.cells.slice(0, 4), ...dataset.cells.slice(-4)]).toEqual([...expected, ...expected]);
  });

  test("another encoding is refused with advice, and read once it is named", async () => {
    for (const [encoding, bytes] of [
      ["windows-1252", Buffer.from(saved(body), "latin1")],
      ["utf-16le", Buffer.from(`\ufeff${saved(body)}`, "utf16le")],
      ["utf-16be", Buffer.from(saved(body), "utf16le").swap16()],
    ] as const) {
      expect(await refusal(bytes)).toMatch(/^UNREADABLE_FILE options.encoding/);
      expect((await load(bytes, { encoding })).cells.slice(-4)).toEqual(expected);
    }
  });

  test("a footer or a row of totals is refused until skipFooter names it", async () => {
    for (const footer of ["Source: the bank", "Total,,,22,1"]) {
      const text = `${saved(body)}\n${footer}\n`;
      expect(await refusal(text)).toMatch(new RegExp(`options.skipFooter .*line ${4 * copies + 3}\\b`));
      expect((await load(text, { skipFooter: 1 }, { cells: false })).rows).toBe(4 * copies);
    }
  });

  test("a name with a line break in it", async () => {
    const dataset = await load(saved(body).replace("amount", '"amount\nin EUR"'));
    expect([dataset.names[0], dataset.rows, dataset.cells[0]]).toEqual(["amount\nin EUR", 4 * copies, expected[0]]);
  });
});

test("the profile says how the file was read", async () => {
  const text = `Payments\n\n${saved(rows, ";", (cell) => dates("$3/$2/$1")(cell).replace(".", ","))}`;
  const { reading, warnings } = await load(zipOf({ "a/b.csv.gz": gzipSync(text) }));
  expect(reading).toEqual({
    format: "csv",
    compression: "zip+gzip",
    entry: "a/b.csv.gz",
    encoding: "utf-8",
    delimiter: ";",
    decimal: ",",
    dateOrder: "dmy",
    header: true,
    skipRows: 2,
  });
  expect(warnings).toEqual([expect.stringContaining('"Payments"')]);
});

describe("the first row", () => {
  const body = ["0.5,7.5,2.5,a", "9.5,1.5,3.5,b", "2.5,1.5,0.5,a"];
  const positional = ["c1", "c2", "c3", "c4"];

  test.each([
    ["is data when it looks like the rest", body, positional],
    ["is data when its class is its own and it has gaps", ["?,,1.5,rare", ...body], positional],
    ["is names when they count from 0", ["0,1,2,class", ...body], ["0", "1", "2", "class"]],
    [
      "is names when they are rising numbers and a word",
      ["400,410,420,y", "3,2,1,0", "5,9,4,1"],
      ["400", "410", "420", "y"],
    ],
    ["is names above text when none recurs", ["colour,size", "red,big", "red,small"], ["colour", "size"]],
    ["is data above text when it recurs", ["red,big", "red,small", "blue,big"], ["c1", "c2"]],
    ["has its empty and repeated names replaced", [",x,x,x_2", ...body], ["c1", "x", "x_3", "x_2"]],
    ["keeps names that differ only in case", ['x,X,"a\'); --",y', ...body], ["x", "X", "a'); --", "y"]],
  ])("%s", async (_, texts, names) => {
    const dataset = await load(lines(...texts));
    expect(dataset.names).toEqual(names);
    expect(dataset.rows).toBe(texts.length - Number(dataset.reading.header));
  });

  test("is asked about when it could be either", async () => {
    const text = lines("8.5,oops,1.5,a", ...body);
    expect(await refusal(text)).toMatch(/^AMBIGUOUS_FILE options.header .*line 1/);
    expect((await load(text, { header: true })).rows).toBe(3);
    expect((await load(text, { header: false, missing: ["oops"] })).cells[0]).toEqual([8.5, null, 1.5, "a"]);
  });

  test("is names when `label` is one of them", async () => {
    expect((await load(lines("7,3,5,class", ...body), { label: "class" })).names).toEqual(["7", "3", "5", "class"]);
  });
});

test("columns lined up with spaces are split at runs of them", async () => {
  const { cells } = await load(lines('  1.5   "New York"  a', " 12.5   Bern \t b  "));
  expect(cells).toEqual([
    [1.5, "New York", "a"],
    [12.5, "Bern", "b"],
  ]);
});

test.each([
  [
    ["id,tags,y", ...Array(99).fill("1,red;big,a")],
    [1, "red;big", "a"],
  ],
  [
    ["id,genres,y", ...Array(99).fill("1,crime|drama,a")],
    [1, "crime|drama", "a"],
  ],
  [
    ["x;name;t;y", ...Array(99).fill("1,5;Meier, Eva;b;a")],
    [1.5, "Meier, Eva", "b", "a"],
  ],
  [
    ["x\tsaid\ty", '1\t"Yes" she said, twice\ta'],
    [1, '"Yes" she said, twice', "a"],
  ],
  [
    ['"Payments" for May', "x,z,y", "1,2,a"],
    [1, 2, "a"],
  ],
  [
    ["Payments,", "x,y", "1,a", "2,b"],
    [1, "a"],
  ],
  [
    ["Survey,,", "colour,size,y", "red,big,a", "red,small,b"],
    ["red", "big", "a"],
  ],
  [
    ["low,more,a", "low,2,b", "high,3,a", "high,more,b", "low,2,a", "low,4,a"],
    ["low", "more", "a"],
  ],
  [
    [",x,y", "0,,a", "1,2.5,b"],
    [0, null, "a"],
  ],
  [
    [",,a", "1,2,b", "3,4,a"],
    [null, null, "a"],
  ],
])("misleading delimiters, quotes or words leave the first row right (%#)", async (texts, first) => {
  expect((await load(lines(...texts))).cells[0]).toEqual(first);
});

test("semicolons win over decimal commas in every field", async () => {
  expect((await load(lines("1,5;2,5;0", "3,5;0,5;1"))).cells[1]).toEqual([3.5, 0.5, "1"]);
});

test.each([
  ["a short row", ["x,z,y", "1,2,a", "3,b", ...Array(9).fill("1,2,a")], /UNREADABLE_FILE .*3 columns, but line 3 /],
  ["a long row", ["x,z,y", "1,2,a", "3,4,5,b", ...Array(9).fill("1,2,a")], /3 columns, but line 3 .* has 4/],
  ["a short first row", ["1,a", ...Array(9).fill("1,2,a")], /3 columns, but line 1 /],
  ["a header that lacks a name", ["x,y", "1,2,a", "3,4,b"], /2 columns, but line 2 /],
  ["a quote that is never closed", ["x,y", '1,"a', "2,b"], /line 2 is never closed/],
  ["a stray quote that a later one closes", ["x,y", "1,a", '1,"a', '2,"b"', "3,b"], /line 3 .* in line 4/],
  ["a header alone", ["x,y"], /UNUSABLE_DATA .* no rows/],
  ["blank lines alone", ["", " "], /UNUSABLE_DATA .* no rows/],
  ["one column", ["x:y", "1:a", "2:b"], /UNSUPPORTED_FORMAT options.delimiter/],
  ["a web page", ["<!DOCTYPE html>", "<p>Sign in, please</p>"], /web page/],
])("%s is refused", async (_, texts, message) => {
  expect(await refusal(lines(...texts))).toMatch(message);
});

test("an unknown encoding is refused", async () => {
  expect(await refusal("x,y\n1,a\n", { encoding: "ansi" })).toMatch(/^INVALID_REQUEST options.encoding/);
});
