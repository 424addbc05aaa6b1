import { describe, expect, test } from "vitest";
import { columnOf, lines, load, refusal } from "./support.ts";

const quoted = (values: string[]) => columnOf(values.map((value) => `"${value}"`));
const read = async (values: string[], options = {}) =>
  (await load(quoted(values), { header: true, ...options })).cells.map(([x]) => x);

describe("numbers", () => {
  test.each([
    [
      ["1e3", "+2", ".5", "5.", "−3", "(4)", "6-", "１２"],
      [1000, 2, 0.5, 5, -3, -4, -6, 12],
    ],
    [
      ["1,234", "1,234,567", "12,34,567"],
      [1234, 1234567, 1234567],
    ],
    [
      ["1.234", "0,5", "1\u00a0234,5"],
      [1234, 0.5, 1234.5],
    ],
    [
      ["1'234.5", "1.234"],
      [1234.5, 1.234],
    ],
    [
      ["$1,200.50", "-$3", "($4)", "5"],
      [1200.5, -3, -4, 5],
    ],
    [
      ["12%", "7.5 %"],
      [12, 7.5],
    ],
    [
      ["1", "-", "None", "#DIV/0!", "n/a"],
      [1, null, null, null, null],
    ],
    [
      ["007.5", "010"],
      [7.5, 10],
    ],
  ])("%j are %j", async (values, numbers) => {
    expect(await read(values)).toEqual(numbers);
  });

  test("a mark that could be either is asked about, unless another column shows it", async () => {
    expect(await refusal(quoted(["7", "1,234"]))).toMatch(/options.decimal .*"1,234" in line 3/);
    expect(await read(["7", "1,234"], { decimal: "," })).toEqual([7, 1.234]);
    expect(await read(["7", "1,234"], { decimal: "." })).toEqual([7, 1234]);
    expect((await load(lines("x;z;y", "1.234;0,5;a"))).cells).toEqual([[1234, 0.5, "a"]]);
    expect(await refusal(quoted(["1.5", "2,5"]))).toMatch(/"1.5" in line 2 and "2,5" in line 3/);
  });

  test("a stray word is refused, and each remedy works", async () => {
    const values = ["1", "2", "tbd", "4"];
    expect(await refusal(quoted(values))).toMatch(/^AMBIGUOUS_FILE options.missing .*"tbd" in line 4/);
    expect(await read(values, { missing: ["tbd"] })).toEqual([1, 2, null, 4]);
    expect(await read(values, { categorical: ["x"] })).toEqual(values);
    expect(await read(values, { ignore: ["x"] })).toEqual(values);
  });

  test.each([
    [["2", "3", "4", "5more", "5more", "2"]],
    [["12 kg", "7 kg"]],
    [["08123", "94110"]],
    [["9007199254740993", "9007199254740992"]],
  ])("%j are categories, with a warning", async (values) => {
    const { cells, warnings } = await load(quoted(values));
    expect(cells.map(([x]) => x)).toEqual(values);
    expect(warnings).toContainEqual(expect.stringMatching(/^Read as categories.*"x"/));
  });

  test("`numeric` reads codes as numbers", async () => {
    expect(await read(["007", "010"], { numeric: ["x"] })).toEqual([7, 10]);
  });

  test("infinities are missing, with a warning", async () => {
    const { columns, warnings } = await load(quoted(["1", "Infinity", "-inf", "1e999"]));
    expect(columns[0]).toMatchObject({ missing: 3, whole: true });
    expect(warnings).toEqual(['Infinite values in "x" are read as missing.']);
  });

  test("`missing` replaces the usual spellings", async () => {
    expect(await read(["NA", "EU", "None", "-"])).toEqual([null, "EU", "None", "-"]);
    expect(await read(["NA", "EU", "-999"], { missing: ["-999"] })).toEqual(["NA", "EU", null]);
  });
});

describe("dates", () => {
  test("usual spellings give one day", async () => {
    const values = ["2024-1-31", "2024/01/31", "31 Jan 2024", "31-JAN-24", "January 31st, 2024", "Wed, 31.01.2024"];
    expect(await read(values)).toEqual(values.map(() => "2024-01-31"));
  });

  test("times are stored in UTC", async () => {
    const values = ["2024-01-31T13:30:00Z", "2024-01-31 19:00+05:30", "2024-01-31T10:00:00-0330", "1/31/2024 1:30 PM"];
    expect(await read(values)).toEqual(values.map(() => "2024-01-31 13:30:00"));
    expect(await read(["1/31/24 12:05 am", "1969-12-31 23:59:59.000250"])).toEqual([
      "2024-01-31 00:05:00",
      "1969-12-31 23:59:59.00025",
    ]);
  });

  test("an order that the file leaves open is asked about", async () => {
    expect(await refusal(quoted(["01/01/2024", "01/02/2024"]))).toMatch(/options.dateOrder .*"01\/02\/2024" in line 3/);
    expect(await read(["01/02/03"], { dateOrder: "dmy" })).toEqual(["2003-02-01"]);
    expect(await read(["01/02/03"], { dateOrder: "mdy" })).toEqual(["2003-01-02"]);
    expect(await read(["01/02/03"], { dateOrder: "ymd" })).toEqual(["2001-02-03"]);
    expect(await refusal(quoted(["13/01/2024", "01/13/2024"]))).toMatch(/mixes orders/);
  });

  test("a day that does not exist is refused, and a version number is no date", async () => {
    expect(await refusal(quoted(["2023-02-27", "2023-02-28", "2023-02-29"]))).toMatch(/"2023-02-29" in line 4/);
    expect(await read(["1.2.10", "1.3.11"])).toEqual(["1.2.10", "1.3.11"]);
  });
});

describe("labels", () => {
  const labelled = (...labels: string[]) => lines("x,y", ...labels.map((label, i) => `${i},${label}`));
  const classes = async (labels: string[], options = {}) =>
    (await load(labelled(...labels), options)).classes.map(({ label, count }) => `${label}×${count}`);

  test("keep their spelling, and numbers sort by value", async () => {
    expect(await classes(["10", "+1", "2.0", "-1", "01"])).toEqual(["-1×1", "+1×1", "01×1", "2.0×1", "10×1"]);
    expect(await classes(["TRUE", "None", "TRUE"])).toEqual(["None×1", "TRUE×2"]);
  });

  test("1 and 1.0 are one class, but 1.1 and 1.10 are two", async () => {
    expect(await classes(["1.0", "1", "1.1", "1.10"])).toEqual(["1×2", "1.1×1", "1.10×1"]);
  });

  test("labelMap renames, swaps and merges, and says what it did not find", async () => {
    const labelMap = { a: "b", b: "it's", c: "b", z: "b" };
    const { counts, warnings } = await load(labelled("a", "b", "c", "constructor"), { labelMap });
    expect(counts).toEqual({ b: 2, "it's": 1, constructor: 1 });
    expect(warnings).toContainEqual(expect.stringContaining('names "z"'));
  });

  test("NA is asked about", async () => {
    expect(await refusal(labelled("EU", "NA"))).toMatch(/^AMBIGUOUS_FILE options.missingLabels/);
    expect(await classes(["EU", "NA"], { labelMap: { NA: "NA" } })).toEqual(["EU×1", "NA×1"]);
    expect(await classes(["EU", "NA"], { missingLabels: "drop" })).toEqual(["EU×1"]);
  });

  test("rows without one are refused, or dropped on request", async () => {
    const text = labelled("a", "", "b", "?");
    expect(await refusal(text)).toMatch(/options.missingLabels .*line 3 and 1 more/);
    const { cells, reading } = await load(text, { missingLabels: "drop" });
    expect([cells.flat(), reading.droppedRows]).toEqual([[0, "a", 2, "b"], 2]);
  });

  test("a single class, and labels that look alike, are pointed out", async () => {
    expect((await load(labelled("a", "a"))).warnings).toEqual([expect.stringContaining("Every row")]);
    expect((await load(labelled("Yes", "Yes", "yes.", "no", "no"))).warnings).toEqual([
      expect.stringContaining('"Yes", "yes." are separate'),
    ]);
  });

  test("measurements are refused, unless `categorical` names them", async () => {
    const text = labelled(...Array.from({ length: 30 }, (_, i) => `${i}.25`));
    expect(await refusal(text)).toMatch(/^UNUSABLE_DATA options.label .*measurements/);
    expect((await load(text, { categorical: ["y"] })).classes).toHaveLength(30);
  });
});

describe("roles", () => {
  const text = lines("Class,zip,x,id", "a,10,1.5,7", "b,20,2.5,8");

  test("follow the options, whatever the names' case", async () => {
    const { columns, label } = await load(text, { label: "class", categorical: ["zip"], ignore: ["id"] });
    expect(label).toBe("Class");
    expect(columns.map(({ type, role }) => `${type} ${role}`)).toEqual([
      "categorical label",
      "categorical feature",
      "numeric feature",
      "numeric ignored",
    ]);
  });

  test("the label is the last column that is not ignored", async () => {
    expect((await load(text, { ignore: ["id", "x"] })).label).toBe("zip");
  });

  test("an unknown column, or an ignored label, is refused", async () => {
    expect(await refusal(text, { ignore: ["id", "ip"] })).toMatch(/^UNKNOWN_COLUMN options.ignore\[1\] .*"zip"/);
    expect(await refusal(text, { label: "id", ignore: ["id"] })).toMatch(/^INVALID_REQUEST options.ignore/);
  });
});
