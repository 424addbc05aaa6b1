import { randomUUID } from "node:crypto";
import { ANY, BOOLEAN, type DuckDBConnection, type DuckDBDataChunk, DuckDBScalarFunction } from "@duckdb/node-api";
import duckdb from "@duckdb/node-bindings";
import { sqlText } from "../duckdb.ts";

/** The most rows that DuckDB hands over, or takes, at once. */
export const CHUNK_ROWS = duckdb.vector_size();

type Visit = (chunk: DuckDBDataChunk, firstRow: number) => void;

/**
 * Visits expressions on a Parquet file in chunks of consecutive rows, which come in any order. They reach `visit` as the
 * arguments of a function, on memory that DuckDB reuses: a result's chunks are copies that only garbage collection frees.
 */
export async function forEachChunk(
  db: DuckDBConnection,
  path: string,
  expressions: string[],
  visit: Visit,
): Promise<void> {
  const name = `visit_${randomUUID().replaceAll("-", "")}`;
  // DuckDB holds the callback until it closes, and must not hold the rows that long.
  const state: { visit?: Visit; failure?: unknown } = { visit };
  const visitor = DuckDBScalarFunction.create({
    name,
    varArgsType: ANY,
    returnType: BOOLEAN,
    specialHandling: true,
    volatile: true,
    mainFunction: (info, chunk) => {
      try {
        const rows = vectorOf(chunk, chunk.columnCount - 1, BigInt64Array);
        if (Number(rows[rows.length - 1] - rows[0]) !== rows.length - 1) throw new Error("A chunk skips rows.");
        state.visit?.(chunk, Number(rows[0]));
      } catch (error) {
        state.failure ??= error;
        info.setError("A chunk could not be read.");
      }
    },
  });
  db.registerScalarFunction(visitor);
  try {
    // Prefetching holds several row groups whole, which can pass the memory limit and gains nothing on a local file.
    await db.run("SET disable_parquet_prefetching = true");
    await db.run(
      `SELECT count(${name}(${expressions.join(", ")}, file_row_number)) FROM read_parquet(${sqlText(path)}, hive_partitioning = false)`,
    );
  } catch (error) {
    throw state.failure ?? error;
  } finally {
    state.visit = undefined;
    visitor.destroySync();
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

const narrowKinds = new Map<duckdb.Type, Parameters<typeof vectorOf<ArrayLike<number>>>[2]>([
  [duckdb.Type.TINYINT, Int8Array],
  [duckdb.Type.UTINYINT, Uint8Array],
  [duckdb.Type.SMALLINT, Int16Array],
  [duckdb.Type.USMALLINT, Uint16Array],
  [duckdb.Type.INTEGER, Int32Array],
  [duckdb.Type.UINTEGER, Uint32Array],
  [duckdb.Type.FLOAT, Float32Array],
]);

export function typeIdOf(chunk: DuckDBDataChunk, column: number): duckdb.Type {
  return duckdb.get_type_id(duckdb.vector_get_column_type(duckdb.data_chunk_get_vector(chunk.chunk, column)));
}

/** A numeric column as doubles, with NaN for null, in `spare` or an array of its own. A cast in SQL costs far more. */
export function doublesOf(
  chunk: DuckDBDataChunk,
  column: number,
  type: duckdb.Type,
  spare: Float64Array,
): Float64Array {
  const count = chunk.rowCount;
  const Kind = narrowKinds.get(type);
  const doubles = type === duckdb.Type.DOUBLE ? vectorOf(chunk, column, Float64Array) : spare;
  if (Kind !== undefined) doubles.set(vectorOf(chunk, column, Kind));
  else if (type === duckdb.Type.BIGINT || type === duckdb.Type.UBIGINT) {
    const words = vectorOf(chunk, column, Int32Array, 2);
    const signed = type === duckdb.Type.BIGINT;
    for (let i = 0; i < count; i++) {
      doubles[i] = (signed ? words[2 * i + 1] : words[2 * i + 1] >>> 0) * 2 ** 32 + (words[2 * i] >>> 0);
    }
  } else if (type !== duckdb.Type.DOUBLE) throw new Error(`A stored number has the type ${duckdb.Type[type]}.`);

  const validity = validityOf(chunk, column);
  for (let i = 0; validity !== null && i < count; i++) if (isNull(validity, i)) doubles[i] = NaN;
  return doubles;
}
