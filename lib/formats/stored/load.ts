import type { DuckDBConnection, DuckDBDataChunk } from "@duckdb/node-api";
import { range, sharedInts } from "../../ml/arrays.ts";
import { blockOf, createMatrix, type Matrix, offsetOf } from "../../ml/table/matrix.ts";
import type { Feature } from "../../ml/table/table.ts";
import { Problem } from "../../problem.ts";
import { sqlText } from "../duckdb.ts";
import { type Column, type Profile, storedName } from "../profile.ts";
import { CHUNK_ROWS, forEachChunk, vectorOf } from "./chunks.ts";
import { Dictionary } from "./dictionary.ts";

export interface StoredDataset {
  /** The Parquet file, inside the workspace. */
  path: string;
  profile: Profile;
}

/** DuckDB keeps buffers for every column of a query, so a wide table is read in several. */
const QUERY_COLUMNS = 2048;
/** Columns that are transposed together: few enough for their vectors to stay in the processor's cache. */
const TILE_COLUMNS = 8;

/** Each row's index into `profile.classes`. */
export async function readLabels({ path, profile }: StoredDataset, db: DuckDBConnection): Promise<Int32Array> {
  const column = storedName(profile.columns.findIndex(({ role }) => role === "label"));
  const dictionary = new Dictionary(profile.classes.map(({ label }) => label));
  const labels = sharedInts(profile.rows);
  const codes = new Float64Array(CHUNK_ROWS);
  const all = range(CHUNK_ROWS);
  await forEachChunk(db, `SELECT ${column} FROM read_parquet(${sqlText(path)})`, (chunk, firstRow) => {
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
  const columns = names.map((name): Loaded => {
    const index = indexOf.get(name);
    if (index === undefined) throw new Problem("UNKNOWN_COLUMN", `The dataset has no column "${name}".`);
    const column = profile.columns[index];
    const isText = column.type === "categorical" || column.role === "label";
    return { column, index, dictionary: isText ? new Dictionary() : undefined };
  });
  const values = createMatrix(rows?.length ?? profile.rows, names.length);
  for (let first = 0; first < columns.length && values.rows > 0; first += QUERY_COLUMNS) {
    await fill(dataset, db, rows, columns.slice(first, first + QUERY_COLUMNS), values, first);
  }
  const features = columns.map(({ column: { name, whole }, dictionary }, j): Feature => {
    if (dictionary === undefined) return { name, type: "numeric", whole, categories: [] };
    return { name, type: "categorical", whole: false, categories: sortCodes(dictionary.texts, values, j) };
  });
  return { features, values };
}

interface Loaded {
  column: Column;
  index: number;
  dictionary?: Dictionary;
}

function expressionOf({ column, index, dictionary }: Loaded): string {
  const name = storedName(index);
  if (dictionary !== undefined) return name;
  const number = column.type === "time" ? `epoch(${name}) / 86400` : `${name}::DOUBLE`;
  return column.missing > 0 ? `coalesce(${number}, 'NaN'::DOUBLE)` : number;
}

/** Fills the matrix's columns from `firstColumn` on. */
async function fill(
  { path }: StoredDataset,
  db: DuckDBConnection,
  rows: Int32Array | undefined,
  columns: Loaded[],
  values: Matrix,
  firstColumn: number,
): Promise<void> {
  const places = new Int32Array(CHUNK_ROWS).map((_, row) => row);
  const codes = Array.from({ length: TILE_COLUMNS }, () => new Float64Array(CHUNK_ROWS));
  let filled = 0;

  const numbersOf = (chunk: DuckDBDataChunk, j: number, picked: Int32Array): Float64Array => {
    const { dictionary } = columns[j];
    if (dictionary === undefined) return vectorOf(chunk, j, Float64Array);
    dictionary.encode(chunk, j, picked, codes[j % TILE_COLUMNS]);
    return codes[j % TILE_COLUMNS];
  };

  const sql = `SELECT ${columns.map(expressionOf).join(", ")} FROM read_parquet(${sqlText(path)})`;
  await forEachChunk(db, sql, (chunk, firstRow) => {
    const end = firstRow + chunk.rowCount;
    let count = rows === undefined ? chunk.rowCount : 0;
    while (rows !== undefined && filled + count < rows.length && rows[filled + count] < end) {
      places[count] = rows[filled + count++] - firstRow;
    }
    const picked = places.subarray(0, count);
    for (let j = 0; j < columns.length && count > 0; j += TILE_COLUMNS) {
      const length = Math.min(TILE_COLUMNS, columns.length - j);
      const tile = Array.from({ length }, (_, k) => numbersOf(chunk, j + k, picked));
      transpose(tile, picked, values, filled, firstColumn + j);
    }
    filled += count;
    return filled < values.rows;
  });
  if (filled !== values.rows) throw new Error(`The stored dataset has ${filled} of the ${values.rows} rows asked for.`);
}

function transpose(tile: Float64Array[], picked: Int32Array, values: Matrix, firstRow: number, column: number): void {
  const [a, b, c, d, e, f, g, h] = tile;
  for (let i = 0; i < picked.length; i++) {
    const block = blockOf(values, firstRow + i);
    const at = offsetOf(values, firstRow + i) + column;
    const row = picked[i];
    if (tile.length < TILE_COLUMNS) {
      for (let k = 0; k < tile.length; k++) block[at + k] = tile[k][row];
      continue;
    }
    block[at] = a[row];
    block[at + 1] = b[row];
    block[at + 2] = c[row];
    block[at + 3] = d[row];
    block[at + 4] = e[row];
    block[at + 5] = f[row];
    block[at + 6] = g[row];
    block[at + 7] = h[row];
  }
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
