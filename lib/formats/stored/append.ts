import {
  type DuckDBAppender,
  type DuckDBConnection,
  DuckDBDataChunk,
  type DuckDBType,
  quotedIdentifier,
} from "@duckdb/node-api";
import { storedName } from "../profile.ts";
import { CHUNK_ROWS } from "./chunks.ts";
import { type ColumnValues, typeOf, writeChunk } from "./vectors.ts";

export type { ColumnValues, NumberArray } from "./vectors.ts";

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
  appender: DuckDBAppender;
  chunk: DuckDBDataChunk;
  columnTypes: DuckDBType[];
}

async function createTable(db: DuckDBConnection, table: string, columnTypes: DuckDBType[]): Promise<Target> {
  const columns = columnTypes.map((type, j) => `${storedName(j)} ${type.toString()}`);
  await db.run(`CREATE TABLE ${quotedIdentifier(table)} (${columns.join(", ")})`);
  return { appender: await db.createAppender(table), chunk: DuckDBDataChunk.create(columnTypes), columnTypes };
}
