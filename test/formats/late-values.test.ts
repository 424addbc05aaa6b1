import { expect, test } from "vitest";
import { columnOf, load, refusal } from "./support.ts";

const ROWS = 40_000;

/** The last row lies far past the sample from which types are first guessed. */
const endingIn = (usual: string, last: string, delimiter = ",") =>
  columnOf([...Array(ROWS).fill(usual), last], delimiter);

test.each([
  ["a decimal among whole numbers", "12", "2.6", [12, 2.6]],
  ["a spelling of missing", "1.5", "NA", [1.5, null]],
  ["a dash for missing", "1.5", "-", [1.5, null]],
  ["an infinity", "1.5", "-inf", [1.5, null]],
  ["a thousands separator", "1.5", '"1,234.5"', [1.5, 1234.5]],
  ["a leading zero among postcodes", "94110", "02134", ["94110", "02134"]],
  ["a leading zero among short codes", "12", "007", ["12", "007"]],
  ["an integer past 2^53", "12", "9007199254740993", ["12", "9007199254740993"]],
  ["the first value of a column", "   ", "red", [null, "red"]],
  ["a time of day among dates", "2024-01-02", "2024-01-02 03:04", ["2024-01-02 00:00:00", "2024-01-02 03:04:00"]],
  ["a time zone", "2024-01-02 03:00:00", "2024-01-02T03:00:00+02:00", ["2024-01-02 03:00:00", "2024-01-02 01:00:00"]],
  ["the date that shows the order", "01/02/2024", "01/13/2024", ["2024-01-02", "2024-01-13"]],
])("%s, late in a file, is read as it would be early", async (_, usual, last, expected) => {
  const { cells, rows } = await load(endingIn(usual, last));
  expect([rows, cells[0][0], cells[ROWS][0]]).toEqual([ROWS + 1, ...expected]);
});

test("a first decimal in row 100,000 makes the column fractional", async () => {
  for (const [delimiter, value] of [",2.6", ";2,6"].map((text) => [text[0], text.slice(1)])) {
    const { columns } = await load(columnOf([...Array(99_999).fill("3"), value, "1"], delimiter), {}, { cells: false });
    expect(columns[0]).toMatchObject({ type: "numeric", whole: false, missing: 0 });
  }
});

test.each([
  ["a word among numbers", endingIn("1.5", "n.k."), "missing"],
  ["digits grouped with an underscore", endingIn("1.5", "1_000"), "missing"],
  ["a date that could be two", endingIn("01/01/2024", "01/02/2024"), "dateOrder"],
  ["a point that could group thousands", endingIn("12", "1.234", ";"), "decimal"],
  ["another currency", endingIn("$1.5", "€1.5"), "ignore"],
  ["a row with no label", `${endingIn("1.5", "1.5").slice(0, -2)}\n`, "missingLabels"],
  ["a row that is cut short", endingIn("1.5", "1.5").slice(0, -3), "skipFooter"],
])("%s, late in a file, is refused with its line", async (_, text, option) => {
  expect(await refusal(text)).toMatch(new RegExp(`options.${option} .*line ${ROWS + 2}\\b`));
});

test("a byte that is not UTF-8, late in a file, is refused", async () => {
  expect(await refusal(Buffer.from(endingIn("Bern", "Zürich"), "latin1"))).toMatch(/options.encoding/);
});

test("numbers after a long run of one word are not taken for categories", async () => {
  const values = [...Array(20_000).fill("unknown"), ...Array.from({ length: 20_000 }, (_, i) => `${i}.5`)];
  expect(await refusal(columnOf(values))).toMatch(/options.missing .*"unknown" in line 2\b/);
});

test("numbers after a run of several words are not taken for categories", async () => {
  const words = Array.from({ length: 20_000 }, (_, i) => ["unknown", "refused"][i % 2]);
  expect(await refusal(columnOf([...words, ...Array(20_000).fill("1.5")]))).toMatch(/"unknown" in line 2\b/);
});

test("labels are renamed, and rows dropped, in a large file", async () => {
  const { counts, cells } = await load(`${endingIn("1.5", "2")}3,c\n4,NAN\n`, {
    labelMap: { c: "b" },
    missingLabels: "drop",
  });
  expect([counts, cells.at(-1)]).toEqual([{ a: ROWS / 2 + 1, b: ROWS / 2 + 1 }, [3, "b"]]);
});
