import type { DuckDBConnection, DuckDBDataChunk } from "@duckdb/node-api";
import duckdb from "@duckdb/node-bindings";

/** The most rows that DuckDB hands over, or takes, at once. */
export const CHUNK_ROWS = duckdb.vector_size();

/** Streams a query's result in order, until it ends or `visit` returns false. */
export async function forEachChunk(
  db: DuckDBConnection,
  sql: string,
  visit: (chunk: DuckDBDataChunk, firstRow: number) => boolean | void,
): Promise<void> {
  const result = await db.stream(sql);
  // DuckDB decodes the next chunk on its own threads while this one is visited.
  let next = result.fetchChunk();
  try {
    for (let firstRow = 0, chunk = await next; chunk?.rowCount; chunk = await next) {
      next = result.fetchChunk();
      if (visit(chunk, firstRow) === false) return;
      firstRow += chunk.rowCount;
    }
  } finally {
    await next.catch(() => null);
    result.closeSync();
  }
}

/** A column's raw memory, as a typed array of `perRow` elements a row. */
export function vectorOf<T>(
  chunk: DuckDBDataChunk,
  column: number,
  Kind: { new (buffer: ArrayBufferLike, byteOffset: number, length: number): T; BYTES_PER_ELEMENT: number },
  perRow = 1,
): T {
  const length = chunk.rowCount * perRow;
  const vector = duckdb.data_chunk_get_vector(chunk.chunk, column);
  const bytes = duckdb.vector_get_data(vector, length * Kind.BYTES_PER_ELEMENT);
  return new Kind(bytes.buffer, bytes.byteOffset, length);
}

/** One bit a row, set where the row has a value; null if every row has. */
export function validityOf(chunk: DuckDBDataChunk, column: number): Uint8Array | null {
  const vector = duckdb.data_chunk_get_vector(chunk.chunk, column);
  return duckdb.vector_get_validity(vector, Math.ceil(chunk.rowCount / 64) * 8);
}

export function isNull(validity: Uint8Array | null, row: number): boolean {
  return validity !== null && (validity[row >> 3] & (1 << (row & 7))) === 0;
}
