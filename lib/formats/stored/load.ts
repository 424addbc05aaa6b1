import type { DuckDBConnection } from "@duckdb/node-api";
import { range, sharedInts } from "../../ml/arrays.ts";
import type { Matrix } from "../../ml/table/matrix.ts";
import type { Feature } from "../../ml/table/table.ts";
import { Problem } from "../../problem.ts";
import { storedName } from "../profile.ts";
import { CHUNK_ROWS, forEachChunk } from "./chunks.ts";
import { Dictionary } from "./dictionary.ts";
import { numberSql, type StoredDataset, scan } from "./scan.ts";

export type { StoredDataset };

/** Each row's index into `profile.classes`. */
export async function readLabels({ path, profile }: StoredDataset, db: DuckDBConnection): Promise<Int32Array> {
  const column = storedName(profile.columns.findIndex(({ role }) => role === "label"));
  const dictionary = new Dictionary({ known: profile.classes.map(({ label }) => label) });
  const labels = sharedInts(profile.rows);
  const codes = new Float64Array(CHUNK_ROWS);
  const all = range(CHUNK_ROWS);
  await forEachChunk(db, path, [column], (chunk, firstRow) => {
    dictionary.encode(chunk, 0, all.subarray(0, chunk.rowCount), codes);
    labels.set(codes.subarray(0, chunk.rowCount), firstRow);
  });
  const unlisted = dictionary.texts[profile.classes.length];
  if (unlisted !== undefined) throw new Error(`The stored label "${unlisted}" is not in the dataset's profile.`);
  return labels;
}

/**
 * The named columns of the given rows (ascending and 0-based; all by default), and of no others. Null is NaN, a time
 * is days since 1970, and a column's categories are the sorted distinct values of these rows.
 */
export async function readFeatures(
  dataset: StoredDataset,
  db: DuckDBConnection,
  { rows, names }: { rows?: Int32Array; names: string[] },
): Promise<{ features: Feature[]; values: Matrix }> {
  const { profile } = dataset;
  const indexOf = new Map(profile.columns.map(({ name }, index) => [name, index]));
  const columns = names.map((name) => {
    const index = indexOf.get(name);
    if (index === undefined) throw new Problem("UNKNOWN_COLUMN", `The dataset has no column "${name}".`);
    const column = profile.columns[index];
    if (column.type !== "categorical" && column.role !== "label") return { column, sql: numberSql(column, index) };
    return { column, sql: storedName(index), dictionary: new Dictionary() };
  });
  const values = await scan(dataset, db, rows, columns);
  const features = columns.map(({ column: { name, type, whole }, dictionary }, j): Feature => {
    if (dictionary === undefined) {
      return { name, type: "numeric", whole: whole || (type === "numeric" && isWhole(values, j)), categories: [] };
    }
    return { name, type: "categorical", whole: false, categories: sortCodes(dictionary.texts, values, j) };
  });
  return { features, values };
}

/** Asked of the loaded rows, so that a fraction in a test row does not change how training rows are made. */
function isWhole(values: Matrix, column: number): boolean {
  return values.blocks.every((block) => {
    for (let at = column; at < block.length; at += values.columns) if (Math.abs(block[at] % 1) > 0) return false;
    return true;
  });
}

/** Renumbers a column's codes, which follow `texts`, to follow the sorted texts that it returns. */
function sortCodes(texts: string[], values: Matrix, column: number): string[] {
  const order = texts.map((_, code) => code).sort((a, b) => (texts[a] < texts[b] ? -1 : 1));
  const ranks = new Int32Array(texts.length);
  order.forEach((code, rank) => (ranks[code] = rank));
  for (const block of values.blocks) {
    for (let at = column; at < block.length; at += values.columns) {
      if (!Number.isNaN(block[at])) block[at] = ranks[block[at]];
    }
  }
  return order.map((code) => texts[code]);
}
