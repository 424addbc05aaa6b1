import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Problem } from "#lib/problem";
import { dataFile, hasData } from "../support/data.ts";
import { load, outcome } from "./support.ts";

const file = (path: string) => ({ path: dataFile(path) });
const toNumber = (text: string) => Number(text.replaceAll(",", ""));

/** The rows of the table in the data's README, without images, label maps that have no cube, and a folder of folds. */
function listed() {
  const rows = readFileSync(dataFile("README.md"), "utf8")
    .split("\n")
    .map((line) => line.split(" | "));
  return rows
    .filter(
      ([name, count]) =>
        /^\| `.*[^/]`$/.test(name) && /^[\d,]+$/.test(count) && !/mnist|plankton|ground-truth/.test(name),
    )
    .map(([name, count, features, classes, , label]) => ({ path: name.slice(3, -1), count, features, classes, label }));
}

describe.skipIf(!hasData)("public data", () => {
  test.each(hasData ? listed() : [])(
    "$path has its published rows and classes",
    async ({ path, count, features, classes, label }) => {
      const named = /^`([^`]+)`/.exec(label)?.[1];
      const labels = named?.includes(".") ? file(path.replace(/[^/]+$/, named)) : undefined;
      const options = path.startsWith("nsl-kdd") ? { ignore: ["c43"] } : labels ? {} : { label: named };
      const dataset = await load(file(path), options, { labels, cells: false });
      const [, classCount, counts] = /^(\d+): (.*)$/.exec(classes.replaceAll("'", ""))!;
      const pairs = counts.split(/, | \.\.\. /).map((pair) => pair.split(/ (?=\d+$)/));
      expect([dataset.rows, dataset.classes.length]).toEqual([toNumber(count), Number(classCount)]);
      expect(dataset.counts).toMatchObject(Object.fromEntries(pairs.map(([name, rows]) => [name, Number(rows)])));
      expect(dataset.columns.filter(({ role }) => role === "feature")).toHaveLength(toNumber(features));
    },
  );

  test("KEEL's five test folds add up to yeast4", async () => {
    const names = readdirSync(dataFile("keel/yeast4-5-fold")).filter((name) => name.includes("tst"));
    const folds = await Promise.all(names.map((name) => load(file(`keel/yeast4-5-fold/${name}`))));
    const total = (label: string) => folds.reduce((sum, { counts }) => sum + counts[label], 0);
    expect([total("negative"), total("positive")]).toEqual([1433, 51]);
  });

  test.each([
    ["credit-scoring/credit-scoring.csv", "Status", 455],
    ["keel/cleveland-0_vs_4.dat", undefined, 4],
    ["arff/soybean.arff", undefined, 2337],
    ["arff/hypothyroid.arff", undefined, 6064],
  ])("%s has its published missing cells", async (path, label, cells) => {
    const { columns } = await load(file(path), { label }, { cells: false });
    expect(columns.reduce((sum, { missing }) => sum + missing, 0)).toBe(cells);
  });

  test("csv-spectrum's files give its records", async () => {
    for (const name of readdirSync(dataFile("formats/csv-spectrum/csvs"))) {
      const json = readFileSync(dataFile(`formats/csv-spectrum/json/${name.replace("csv", "json")}`), "utf8");
      const records = JSON.parse(json.replaceAll("\\r\\n", "\\n"));
      const names = Object.keys(records[0]);
      const { cells } = await load(file(`formats/csv-spectrum/csvs/${name}`), { label: names[0], categorical: names });
      expect(cells, name).toEqual(records.map((record) => names.map((key) => record[key] || null)));
    }
  });

  test.each(["delta_binary_packed", "delta_encoding_optional_column"])("%s.parquet matches its CSV", async (name) => {
    const asText = async (path: string) => {
      const { names } = await load(file(path), { missingLabels: "drop" });
      return (await load(file(path), { label: names[0], categorical: names, missingLabels: "drop" })).cells;
    };
    expect(await asText(`formats/parquet/${name}.parquet`)).toEqual(await asText(`formats/parquet/${name}_expect.csv`));
  });

  test("ARFF's dates follow their declared formats", async () => {
    const { cells } = await load(file("formats/arff/test7.arff"), { label: "attr_year" });
    expect(cells[2].slice(1)).toEqual(["1817-04-01", "1817-04-28", "1817-04-28 13:00:00", null]);
  });

  test("the other Parquet and ARFF samples are read, or are refused for what their label or lists hold", async () => {
    const refused: Record<string, string> = {};
    for (const kind of ["arff", "parquet"]) {
      for (const name of readdirSync(dataFile(`formats/${kind}`)).filter((other) => other.endsWith(kind))) {
        const result = await outcome(file(`formats/${kind}/${name}`), { missingLabels: "drop" });
        if (result instanceof Problem) refused[name.split(".")[0]] = result.message;
      }
    }
    expect(refused).toEqual({
      nodata: expect.stringContaining("no rows"),
      byte_stream_split: expect.stringContaining("measurements"),
      datapage_v2: expect.stringContaining("lists"),
      nested_lists: expect.stringContaining("lists"),
      single_nan: expect.stringContaining("is empty"),
    });
  });
});
