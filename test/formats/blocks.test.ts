import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Survey } from "#lib/formats/cells/survey";
import { CellWriter } from "#lib/formats/cells/write";
import { Problem } from "#lib/problem";
import { columnOf, lines, load, outcome } from "./support.ts";

/** Set BALLAST_FUZZ_RUNS for a longer search. */
const RUNS = Number(process.env.BALLAST_FUZZ_RUNS ?? 60);

const of = (text: string) => fc.constantFrom(...text.split("¦"));
const kinds = [
  of("0¦7¦12¦-3¦+5¦123¦4567¦-0"),
  of("1.5¦-0.25¦.5¦3.¦1e3¦2.5E-3¦0.30000000000000004¦12.000¦1234.567"),
  of("1.234¦12¦2.500¦0.125"),
  of("1,5¦-0,25¦12¦1,234¦3,0e2"),
  of("94110¦02134¦9007199254740993¦-9007199254740993¦9007199254740991¦12"),
  of("$1.5¦$2¦3¦($4.25)"),
  of("red¦green¦dark blue¦Zürich¦None¦12 kg¦Total"),
  of("2024-01-02¦1999-12-31¦2024-02-29¦0001-01-01¦1900-03-01"),
  of("2024-01-02 03:04:05¦2024-01-02T00:00:00Z¦1969-12-31 23:59:59.123456¦2024-01-02"),
  of("01/02/2024¦13/02/2024¦02/02/2024¦1 Feb 2024"),
  of("¦NA¦?"),
];
const odd = of(
  `¦NA¦ ?¦-¦nan¦inf¦-1e999¦1e-400¦007¦1_000¦0x1F¦1.¦1e¦1,234.5¦1.234,5¦1.234¦1,234¦€3¦5%¦-999¦-999.0¦unknown¦'x'¦''¦'x¦a"b¦` +
    `"a" b¦a,b;c¦a\nb¦a\r\nb¦\tx¦x\u00a0¦2023-02-29¦2024-01-02 24:00:00¦2024-01-02T03:04:05+02:00¦02/13/2024¦1900-01-01`,
);
const often = <T>(usual: fc.Arbitrary<T>, weight: number, rare: fc.Arbitrary<T>) =>
  fc.oneof({ arbitrary: usual, weight }, { arbitrary: rare, weight: 1 });

function rowOf(columns: fc.Arbitrary<string>[], delimiter: string, calm: number) {
  const quoted = (text: string) => `"${text.replaceAll('"', '""')}"`;
  const safe = (text: string) =>
    text.includes(delimiter) || text + delimiter === " " || /["\n]/.test(text) ? quoted(text) : text;
  const wraps = [quoted, (text: string) => ` ${safe(text)}`, (text: string) => `${safe(text)} `];
  const wrap = often(often(fc.constant(safe), 3, fc.constantFrom(...wraps)), calm, fc.constant(String));
  const cell = (usual: fc.Arbitrary<string>) => fc.tuple(often(usual, calm, odd), wrap).map(([text, as]) => as(text));
  const label = often(of("a¦b¦1"), calm, of("1.0¦¦NA¦?"));
  const row = fc.tuple(...columns.map(cell), cell(label)).map((cells) => cells.join(delimiter));
  const blanks = columns.map(() => delimiter).join("");
  const harmless = fc.oneof(
    fc.constantFrom("", " ", blanks, `""${blanks}""`),
    row.map((text) => text + delimiter),
  );
  const faults = fc.oneof(
    fc.constantFrom(`''${blanks}`, "1", '"', "\0"),
    row.map((text) => `${text}${delimiter}9`),
  );
  const end = often(fc.constant("\n"), 3, of("\r\n¦\r"));
  return fc.tuple(often(often(row, 15, harmless), 8 * calm, faults), end).map((parts) => parts.join(""));
}

const options = fc.oneof(
  fc.constant({}),
  fc.constant({ missingLabels: "drop" }),
  fc.constant({ missingLabels: "drop", ignore: ["x0"], labelMap: { b: "a" }, dateOrder: "dmy" }),
  fc.constant({ missingLabels: "drop", missing: ["-999", "12", "NA", "2024-01-02"], skipFooter: 2 }),
  fc.constant({ missingLabels: "drop", numeric: ["x0"], decimal: "." }),
);
const messyFile = fc
  .tuple(
    fc.array(fc.constantFrom(...kinds), { minLength: 2, maxLength: 4 }),
    of(",¦;¦\t¦ "),
    fc.constantFrom(15, 80, 400),
  )
  .chain(([columns, delimiter, calm]) =>
    fc.record({
      top: of("¦\ufeff¦Title\r\n\r\n"),
      header: fc.constant(`${[...columns.map((_, j) => `x${j}`), "y"].join(delimiter)}\n`),
      rows: fc.array(rowOf(columns, delimiter, calm), { minLength: 10, maxLength: 40, size: "max" }),
      cut: fc.nat(1),
      given: options.map((given) => ({ ...given, delimiter })),
    }),
  );

test("a file read in blocks gives the dataset or the error that it gives row by row, on any number of threads", async () => {
  const rowByRow = vi.spyOn(CellWriter.prototype, "finish");
  let readInBlocks = 0;
  const property = fc.asyncProperty(messyFile, async ({ top, header, rows, cut, given }) => {
    const text = top + header + rows.join("").slice(0, -cut || undefined);
    const read = async (settings) => {
      const result = await outcome(text, given, settings);
      return result instanceof Problem ? [result.reason, result.message] : result;
    };
    const expected = await read({});
    rowByRow.mockClear();
    expect(await read({ blockBytes: 150, threads: 1 })).toEqual(expected);
    expect(await read({ blockBytes: 256, threads: 3 })).toEqual(expected);
    if (!Array.isArray(expected) && rowByRow.mock.calls.length === 0) readInBlocks++;
  });
  await fc.assert(property, { seed: 6, numRuns: RUNS, endOnFailure: true });
  expect(readInBlocks).toBeGreaterThan(RUNS / 4);
}, 600_000);

test("every bare number is read to the value that Number gives", async () => {
  const double = fc.double({ noNaN: true, noDefaultInfinity: true });
  const scaled = fc.tuple(fc.bigInt(0n, 10n ** 20n), fc.integer({ min: -130, max: 130 }));
  const fraction = fc.bigInt(0n, 2n ** 53n).map((bits) => Number(bits) / 2 ** 53);
  const spellings = fc.oneof(
    double.map(String),
    scaled.map(([digits, exponent]) => `${digits}e${exponent}`),
    fraction.map((value) => String(value * 1000)),
    fraction.map((value) => (value / 1000).toFixed(20)),
    fraction.map((value) => (-value).toExponential(18)),
    fraction.map((value) => value.toFixed(6)),
    // Ties between two doubles, and their neighbours.
    fc.tuple(fc.bigInt(2n ** 52n, 2n ** 53n), fc.bigInt(-1n, 1n)).map(([m, step]) => `${(2n * m + 1n) * 512n + step}`),
  );
  const texts = ["1.5", ...fc.sample(spellings, { seed: 3, numRuns: 200 * RUNS, unbiased: true })];
  const { cells } = await load(columnOf(texts), {}, { blockBytes: 2 ** 16 });
  expect(texts.filter((text, i) => cells[i][0] !== Number(text))).toEqual([]);
}, 600_000);

const usual = (i: number, mark = ".") => [`${i}${mark}5`, "2024-01-02 03:04:05", ["red", "green"][i % 2], "ab"[i % 2]];

test.each([
  [
    "CRLF and NA",
    (i: number) =>
      `${usual(i)
        .with(0, i % 9 ? `${i}.5` : "NA")
        .join()}\r`,
  ],
  ["quotes and line breaks in them", (i: number) => `"${usual(i).with(2, "a\n,b").join('","')}"`],
  ["spaces after commas", (i: number) => usual(i).join(", ")],
  ["columns lined up with spaces", (i: number) => `  ${usual(i).with(1, "2024-01-02").join(" \t ")} `],
  ["semicolons and decimal commas", (i: number) => usual(i, ",").join(";")],
  [
    "a late decimal",
    (i: number) =>
      usual(i)
        .with(0, i < 39_000 ? `${i}` : "0.5")
        .join(),
  ],
])("with %s, the cells of a large file are not surveyed one by one", async (_, row) => {
  const add = vi.spyOn(Survey.prototype, "add");
  const text = lines(...Array.from({ length: 40_000 }, (_, i) => row(i)));
  const { rows, types } = await load(text, { header: false }, { threads: 1, cells: false });
  expect([rows, types]).toEqual([40_000, ["numeric", "time", "categorical", "categorical"]]);
  expect(add.mock.calls.length).toSatisfy((count: number) => count > 0 && count < 20_000);
  add.mockRestore();
});
