import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { DuckDBConnection } from "@duckdb/node-api";
import { sqlText, type Workspace } from "../duckdb.ts";
import { appendColumns, type ColumnValues } from "../stored/append.ts";
import { CHUNK_ROWS } from "../stored/chunks.ts";
import { type RowStream, runOnStream } from "../stored/stream.ts";
import type { RowCursor } from "./rows.ts";

const ROW_GROUP_CELLS = 2 ** 22;

/**
 * Puts the cursors' columns side by side in a table, and returns its name. A table that spills passes DuckDB's memory
 * limit by far, so a large array becomes a view of a Parquet file instead.
 */
export async function createRelation(
  db: DuckDBConnection,
  workspace: Workspace,
  cursors: RowCursor[],
  sizeBytes: number,
): Promise<string> {
  const name = `arrays_${randomUUID().replaceAll("-", "")}`;
  const batches = batchesOf(cursors);
  if (sizeBytes <= workspace.memoryBytes / 8) {
    await appendColumns(db, name, batches);
    return name;
  }
  const stream = streamOf(batches);
  const path = sqlText(join(workspace.folder, `${name}.parquet`));
  const groupRows = CHUNK_ROWS * Math.ceil(ROW_GROUP_CELLS / stream.columns.length / CHUNK_ROWS);
  const options = `FORMAT parquet, COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 0, ROW_GROUP_SIZE ${groupRows}`;
  await runOnStream(db, stream, (from) => `COPY (FROM ${from}) TO ${path} (${options})`);
  await db.run(`CREATE VIEW ${name} AS FROM read_parquet(${path}, hive_partitioning = false)`);
  return name;
}

function* batchesOf(cursors: RowCursor[]): Generator<ColumnValues[]> {
  const { rows } = cursors[0];
  for (let first = 0; first < rows; first += CHUNK_ROWS) {
    yield cursors.flatMap((cursor) => cursor.take(Math.min(CHUNK_ROWS, rows - first)));
  }
}

/** The first batch is taken at once, since it gives the columns' types. */
function streamOf(batches: Iterator<ColumnValues[]>): RowStream {
  let started = false;
  const stream = {
    columns: batches.next().value as ColumnValues[],
    advance: (): number => {
      if (started) stream.columns = batches.next().value ?? [];
      started = true;
      return stream.columns[0]?.length ?? 0;
    },
  };
  return stream;
}
