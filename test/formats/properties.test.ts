import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Problem } from "#lib/problem";
import { lines, load, outcome, workbookOf, zipOf } from "./support.ts";

/** Set BALLAST_FUZZ_RUNS for a longer search. */
const RUNS = Number(process.env.BALLAST_FUZZ_RUNS ?? 15);
const runs = { seed: 11, numRuns: RUNS };

const number = fc.double({ noNaN: true, min: -1e15, max: 1e15 }).map((value) => value + 0);
const word = fc
  .string({ unit: fc.constantFrom(...`ab ,;|"'\\%{}#?\n\té`.split(""), "😀"), maxLength: 8 })
  .map((text) => `w${text}w`);
const table = fc.array(fc.tuple(number, word, fc.option(number), fc.constantFrom("a", "b")), {
  minLength: 1,
  maxLength: 8,
});

const csvText = (text: string) => `"${text.replaceAll('"', '""')}"`;
const arffText = (text: string) => `'${text.replace(/['\\]/g, "\\$&").replaceAll("\n", "\\n")}'`;
const arff = (rows: string[]) =>
  lines(
    "@relation r",
    "@attribute x real",
    "@attribute t string",
    "@attribute z real",
    "@attribute y {a,b}",
    "@data",
    ...rows,
  );

type Table = [number, string, number | null, string][];
const csv = (rows: Table, delimiter = ",") =>
  lines(
    ...[["x", "t", "z", "y"], ...rows.map(([x, t, z, y]) => [x, csvText(t), z, y])].map((row) => row.join(delimiter)),
  );

const writers: Record<string, (rows: Table) => string> = {
  CSV: csv,
  TSV: (rows) => csv(rows, "\t"),
  "JSON Lines": (rows) => lines(...rows.map(([x, t, z, y]) => JSON.stringify({ x, t, z, y }))),
  ARFF: (rows) => arff(rows.map(([x, t, z, y]) => [x, arffText(t), z ?? "?", y].join())),
  "sparse ARFF": (rows) =>
    arff(
      rows.map(([x, t, z, y]) => `{${x ? `0 ${x}, ` : ""}1 ${arffText(t)}, 2 ${z ?? "?"}${y === "a" ? "" : ", 3 b"}}`),
    ),
};

test.each(Object.keys(writers))("any table written as %s reads back exactly", async (format) => {
  const property = fc.asyncProperty(table, async (rows) => {
    // A value whose lines are all as wide as the table cannot be told from rows between two stray quotes.
    const delimiter = { CSV: ",", TSV: "\t" }[format];
    const looksLikeRows = (row: Table[number]) => {
      const texts = row
        .join(delimiter)
        .split("\n")
        .filter((text) => text.trim() !== "");
      return texts.length > 1 && texts.every((text) => text.split(delimiter!).length === row.length);
    };
    fc.pre(!delimiter || !rows.some(looksLikeRows));
    expect((await load(writers[format](rows))).cells).toEqual(rows);
  });
  await fc.assert(property, runs);
});

test("any numbers written as LIBSVM read back exactly", async () => {
  const row = fc.array(fc.oneof(fc.constant(0), number), { minLength: 4, maxLength: 4 });
  const property = fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 8 }), async (rows) => {
    const text = lines(
      ...rows.map((values) => `1${values.map((value, j) => (value ? ` ${j + 1}:${value}` : "")).join("")}`),
    );
    expect((await load(text, { format: "libsvm", features: 4 })).cells).toEqual(rows.map((values) => [...values, "1"]));
  });
  await fc.assert(property, runs);
});

const sample: Table = [
  [1.5, "w,w", null, "a"],
  [-2, "w'w", 7, "b"],
  [3, "ww", 1e-7, "a"],
];
const seeds = {
  ...Object.fromEntries(Object.entries(writers).map(([format, write]) => [format, write(sample)])),
  "dates in ARFF": lines(
    "@relation r",
    "@attribute d date \"dd MMM yy 'at' h:mm a\"",
    "@attribute y {a}",
    "@data",
    "'01 Jan 24 at 1:05 pm',a",
  ),
  "dates and decimal commas": lines("Title", "d;x;y", "13/01/2024 10:00;1.234,5;a", "1 Feb 2024;(2 €);b"),
  LIBSVM: lines("+1 1:0.5 3:2", "-1 2:1 # c"),
  gzip: gzipSync(csv(sample)),
  zip: zipOf({ "a.csv": csv(sample) }),
  xlsx: workbookOf({ Data: [["x", "t", "z", "y"], ...sample] }),
};
const pieces = [
  "",
  "\n",
  "\r",
  ",",
  ";",
  "\t",
  " ",
  '"',
  "'",
  "\\",
  "{",
  "}",
  "[",
  "]",
  ":",
  "%",
  "?",
  "-",
  "9",
  "e999",
  "\0",
  "\xff",
];
const edits = fc.array(fc.tuple(fc.nat(5000), fc.nat(4), fc.constantFrom(...pieces)), { minLength: 1, maxLength: 4 });

test.each(Object.keys(seeds))("damaged %s ends in a consistent dataset or a Problem", async (format) => {
  const property = fc.asyncProperty(edits, async (changes) => {
    let text = Buffer.from(seeds[format]).toString("latin1");
    for (const [position, length, piece] of changes) {
      const at = position % (text.length + 1);
      text = text.slice(0, at) + piece + text.slice(at + length);
    }
    const result = await outcome(Buffer.from(text, "latin1"));
    if (result instanceof Problem) return;
    const missing = result.columns.map((_, j) => result.cells.filter((row) => row[j] === null).length);
    expect([result.cells.length, missing]).toEqual([result.rows, result.columns.map((column) => column.missing)]);
  });
  await fc.assert(property, runs);
});
