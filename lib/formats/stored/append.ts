import type { DuckDBConnection } from "@duckdb/node-api";
import * as api from "@duckdb/node-api";
import duckdb from "@duckdb/node-bindings";
import { storedName } from "../profile.ts";
import { CHUNK_ROWS } from "./chunks.ts";

export type NumberArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** Some rows of one column. NaN and null are missing. */
export type ColumnValues = NumberArray | (string | null)[];

const types: Record<string, api.DuckDBType> = {
  Int8Array: api.TINYINT,
  Uint8Array: api.UTINYINT,
  Int16Array: api.SMALLINT,
  Uint16Array: api.USMALLINT,
  Int32Array: api.INTEGER,
  Uint32Array: api.UINTEGER,
  BigInt64Array: api.BIGINT,
  BigUint64Array: api.UBIGINT,
  Float32Array: api.FLOAT,
  Float64Array: api.DOUBLE,
};

export function typeOf(values: ColumnValues): api.DuckDBType {
  return Array.isArray(values) ? api.VARCHAR : types[values[Symbol.toStringTag]];
}

/**
 * Creates the table, with columns c0, c1, … of the first batch's types, and appends every batch. A batch holds one
 * array a column, all of one length, and may be overwritten once the next is asked for. There must be at least one.
 */
export async function appendColumns(
  db: DuckDBConnection,
  table: string,
  batches: Iterable<ColumnValues[]> | AsyncIterable<ColumnValues[]>,
): Promise<void> {
  let target: Target | undefined;
  try {
    for await (const batch of batches) {
      target ??= await createTable(db, table, batch.map(typeOf));
      const { appender, chunk, columnTypes } = target;
      const rows = batch[0].length;
      // A mismatch would be a raw copy past the end of a vector.
      const fits = (values: ColumnValues, j: number): boolean =>
        values.length === rows && typeOf(values) === columnTypes[j];
      if (batch.length !== columnTypes.length || !batch.every(fits)) throw new Error("A batch does not fit its table.");
      for (let first = 0; first < rows; first += CHUNK_ROWS) {
        chunk.reset();
        writeChunk(chunk, batch, first, Math.min(CHUNK_ROWS, rows - first));
        appender.appendDataChunk(chunk);
      }
    }
  } finally {
    target?.appender.closeSync();
  }
  if (target === undefined) throw new Error("A table needs at least one batch.");
}

interface Target {
  appender: api.DuckDBAppender;
  chunk: api.DuckDBDataChunk;
  columnTypes: api.DuckDBType[];
}

async function createTable(db: DuckDBConnection, table: string, columnTypes: api.DuckDBType[]): Promise<Target> {
  const columns = columnTypes.map((type, j) => `${storedName(j)} ${type.toString()}`);
  await db.run(`CREATE TABLE ${api.quotedIdentifier(table)} (${columns.join(", ")})`);
  return { appender: await db.createAppender(table), chunk: api.DuckDBDataChunk.create(columnTypes), columnTypes };
}

const validity = new Uint8Array(CHUNK_ROWS / 8);

/** Copies `count` rows from `first` on into an empty chunk of the columns' types. */
export function writeChunk(chunk: api.DuckDBDataChunk, columns: ColumnValues[], first: number, count: number): void {
  chunk.rowCount = count;
  columns.forEach((values, j) => {
    const vector = duckdb.data_chunk_get_vector(chunk.chunk, j);
    validity.fill(255);
    const nulls = Array.isArray(values)
      ? writeTexts(vector, values, first, count)
      : writeNumbers(vector, values.subarray(first, first + count));
    if (nulls === 0) return;
    duckdb.vector_ensure_validity_writable(vector);
    duckdb.copy_data_to_vector_validity(vector, 0, validity.buffer, 0, Math.ceil(count / 64) * 8);
  });
}

function markNull(row: number): void {
  validity[row >> 3] &= ~(1 << (row & 7));
}

function writeTexts(vector: duckdb.Vector, texts: (string | null)[], first: number, count: number): number {
  let nulls = 0;
  for (let i = 0; i < count; i++) {
    const text = texts[first + i];
    if (text === null) {
      markNull(i);
      nulls++;
    } else duckdb.vector_assign_string_element(vector, i, text);
  }
  return nulls;
}

function writeNumbers(vector: duckdb.Vector, numbers: NumberArray): number {
  // The binding takes no shared memory.
  const { buffer, byteOffset, byteLength } = numbers.buffer instanceof ArrayBuffer ? numbers : numbers.slice();
  duckdb.copy_data_to_vector(vector, 0, buffer as ArrayBuffer, byteOffset, byteLength);
  if (!(numbers instanceof Float64Array || numbers instanceof Float32Array)) return 0;
  let nulls = 0;
  for (let i = 0; i < numbers.length; i++) {
    if (!Number.isNaN(numbers[i])) continue;
    markNull(i);
    nulls++;
  }
  return nulls;
}
