import type { DuckDBConnection, DuckDBDataChunk } from "@duckdb/node-api";
import { blockOf, createMatrix, type Matrix, offsetOf } from "../../ml/table/matrix.ts";
import { type Column, type Profile, storedName } from "../profile.ts";
import { CHUNK_ROWS, doublesOf, forEachChunk, typeIdOf } from "./chunks.ts";
import type { Dictionary } from "./dictionary.ts";

export interface StoredDataset {
  /** The Parquet file, inside the workspace. */
  path: string;
  profile: Profile;
}

/** SQL on the stored columns that gives a number, or else text for the dictionary to number. */
export interface Expression {
  sql: string;
  dictionary?: Dictionary;
}

/** DuckDB keeps buffers for every column of a query, so a wide table is read in several. */
const QUERY_COLUMNS = 4096;
/** Columns that are transposed together: one cache line of each row. */
const TILE_COLUMNS = 8;

/** A numeric or time column as steps and learners see it. */
export function numberSql(column: Column, index: number): string {
  return column.type === "time" ? `(epoch(${storedName(index)}) / 86400)` : storedName(index);
}

/** One matrix column for each expression, over the given ascending rows or all. Other rows only stream past. */
export async function scan(
  dataset: StoredDataset,
  db: DuckDBConnection,
  rows: Int32Array | undefined,
  expressions: Expression[],
): Promise<Matrix> {
  for (let i = 0; rows !== undefined && i < rows.length; i++) {
    if (rows[i] < (i === 0 ? 0 : rows[i - 1] + 1)) throw new Error("The rows to load must ascend.");
  }
  const values = createMatrix(rows?.length ?? dataset.profile.rows, expressions.length);
  for (let first = 0; first < expressions.length && values.rows > 0; first += QUERY_COLUMNS) {
    await fill(dataset, db, rows, expressions.slice(first, first + QUERY_COLUMNS), values, first);
  }
  return values;
}

/** Fills the matrix's columns from `firstColumn` on. */
async function fill(
  { path }: StoredDataset,
  db: DuckDBConnection,
  rows: Int32Array | undefined,
  columns: Expression[],
  values: Matrix,
  firstColumn: number,
): Promise<void> {
  const places = new Int32Array(CHUNK_ROWS).map((_, row) => row);
  const spares = Array.from({ length: TILE_COLUMNS }, () => new Float64Array(CHUNK_ROWS));
  const types: ReturnType<typeof typeIdOf>[] = [];
  let filled = 0;

  const numbersOf = (chunk: DuckDBDataChunk, j: number, picked: Int32Array): Float64Array => {
    const { dictionary } = columns[j];
    const spare = spares[j % TILE_COLUMNS];
    if (dictionary === undefined) return doublesOf(chunk, j, (types[j] ??= typeIdOf(chunk, j)), spare);
    dictionary.encode(chunk, j, picked, spare);
    return spare;
  };

  const expressions = columns.map(({ sql }) => sql);
  await forEachChunk(db, path, expressions, (chunk, firstRow) => {
    const [first, end] = [firstRow, firstRow + chunk.rowCount].map((row) => (rows ? countBelow(rows, row) : row));
    if (end > values.rows) throw new Error("The stored dataset has more rows than its profile.");
    for (let i = first; rows !== undefined && i < end; i++) places[i - first] = rows[i] - firstRow;
    const picked = places.subarray(0, end - first);
    for (let j = 0; j < columns.length && end > first; j += TILE_COLUMNS) {
      const length = Math.min(TILE_COLUMNS, columns.length - j);
      const tile = Array.from({ length }, (_, k) => numbersOf(chunk, j + k, picked));
      transpose(tile, picked, values, first, firstColumn + j);
    }
    filled += end - first;
  });
  if (filled !== values.rows) throw new Error(`The stored dataset has ${filled} of the ${values.rows} rows asked for.`);
}

function countBelow(ascending: Int32Array, bound: number): number {
  let low = 0;
  for (let high = ascending.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (ascending[middle] < bound) low = middle + 1;
    else high = middle;
  }
  return low;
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
