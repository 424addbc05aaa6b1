import { randomUUID } from "node:crypto";
import { type DuckDBConnection, DuckDBTableFunction } from "@duckdb/node-api";
import { storedName } from "../profile.ts";
import { type Coded, type ColumnValues, typeOf, writeChunk } from "./vectors.ts";

/** Rows that are worked out a chunk at a time. */
export interface RowStream {
  columns: (ColumnValues | Coded)[];
  /** Overwrites or replaces the columns with the next rows, at most `CHUNK_ROWS`, and says how many. 0 ends the stream. */
  advance(): number;
}

/** Runs a statement that scans the stream once, as a relation with the columns c0, c1, … Nothing is kept. */
export async function runOnStream(
  db: DuckDBConnection,
  stream: RowStream,
  statement: (relation: string) => string,
): Promise<void> {
  const name = `stream_${randomUUID().replaceAll("-", "")}`;
  // DuckDB holds the callbacks until it closes, and must not hold the rows that long.
  const state: { stream?: RowStream; ready?: number; failure?: unknown } = { stream };
  const prepare = (): void => {
    try {
      state.ready ??= state.stream?.advance();
    } catch (error) {
      state.failure = error;
      state.ready = 0;
    }
  };
  const types = stream.columns.map(typeOf);
  const scanner = DuckDBTableFunction.create({
    name,
    bindFunction: (info) => types.forEach((type, j) => info.addResultColumn(storedName(j), type)),
    initFunction: (info) => info.setMaxThreads(1),
    mainFunction: (_, chunk) => {
      prepare();
      if (!state.ready || state.stream === undefined) return;
      writeChunk(chunk, state.stream.columns, 0, state.ready);
      state.ready = undefined;
      // The next rows are worked out while DuckDB writes these.
      setImmediate(prepare);
    },
  });
  db.registerTableFunction(scanner);
  try {
    await db.run(statement(`${name}()`));
  } finally {
    state.stream = undefined;
    scanner.destroySync();
  }
  if (state.failure !== undefined) throw state.failure;
}
