import type { DuckDBConnection } from "@duckdb/node-api";
import { sqlText } from "../duckdb.ts";
import { storedName } from "../profile.ts";

export interface ColumnStatistics {
  missing: number;
  /** As text, and absent where a column has no value. */
  min?: string;
  max?: string;
  hasNaN: boolean;
}

export interface Written {
  rows: number;
  statistics: ColumnStatistics[];
}

/** A row group is buffered whole, once for each thread. */
const CELLS_PER_ROW_GROUP = 4_000_000;
/** Small enough that a column of measurements gives up on its dictionary at once. */
const DICTIONARY_ENTRIES = 1024;
/** Past this, a dictionary for every column costs more than it saves, and each thread's buffers are too large. */
const WIDE_COLUMNS = 2000;

/** Writes one SQL expression a column, and returns what the writer noticed on the way. */
export async function writeParquet(
  db: DuckDBConnection,
  selects: string[],
  from: string,
  path: string,
): Promise<Written> {
  const columns = selects.map((select, j) => (select === storedName(j) ? select : `${select} AS ${storedName(j)}`));
  const groupRows = Math.min(122_880, 2048 * Math.ceil(CELLS_PER_ROW_GROUP / selects.length / 2048));
  const isWide = selects.length > WIDE_COLUMNS;
  if (isWide) await db.run("SET threads = 1");
  const encoding = isWide
    ? "COMPRESSION snappy, DICTIONARY_SIZE_LIMIT 0"
    : `COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT ${DICTIONARY_ENTRIES}`;
  const result = await db.runAndReadAll(
    `COPY (SELECT ${columns.join(", ")} FROM ${from}) TO ${sqlText(path)} (FORMAT parquet, ${encoding}, WRITE_BLOOM_FILTER false,
      ROW_GROUP_SIZE ${groupRows}, USE_TMP_FILE false, RETURN_STATS)`,
  );
  type Entries<Value> = { key: string; value: Value }[];
  const [file] = result.getRowObjectsJson();
  const byColumn = new Map((file.column_statistics as Entries<Entries<string>>).map(({ key, value }) => [key, value]));
  const statistics = selects.map((_, j) => {
    const found = new Map(byColumn.get(`"${storedName(j)}"`)?.map(({ key, value }) => [key, value]));
    const [min, max] = [found.get("min"), found.get("max")];
    return { missing: Number(found.get("null_count") ?? 0), min, max, hasNaN: found.get("has_nan") === "true" };
  });
  return { rows: Number(file.count), statistics };
}
