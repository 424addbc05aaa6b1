import { type DuckDBConnection, quotedIdentifier } from "@duckdb/node-api";
import { lineageOf } from "../../ml/table/lineage.ts";
import { blockOf, offsetOf } from "../../ml/table/matrix.ts";
import { type Rows, rowReader } from "../../ml/table/rows.ts";
import { sqlText } from "../duckdb.ts";
import { storedName } from "../profile.ts";
import { CHUNK_ROWS } from "./chunks.ts";
import { defused, exportedNames, restoreNames, standIns } from "./export-names.ts";
import { type Input, planColumns } from "./export-plan.ts";
import type { StoredDataset } from "./scan.ts";
import { type RowStream, runOnStream } from "./stream.ts";

export interface ExportRequest {
  dataset: StoredDataset;
  /** The table holds feature columns of the dataset's rows `table.source`, which ascend. */
  rows: Pick<Rows, "table" | "recipe">;
  format: "csv" | "parquet";
  /** A path inside the workspace. */
  output: string;
}

/** Bounds what the Parquet writer holds at once. */
const ROW_GROUP_CELLS = 2 ** 23;
const ROW_GROUP_ROWS = 122_880;
/** A column of measurements gives up on its dictionary early. */
const DICTIONARY_ENTRIES = 4096;
/** Past this, a dictionary for every column takes too much memory. */
const WIDE_COLUMNS = 2000;
/** Rows that are transposed together. */
const TILE_ROWS = 16;

/**
 * Writes a recipe's rows in order, in the dataset's own columns, types and units, followed by `_source` and `_partner`.
 * Rows are made as they are written, so memory grows with the table and by 16 bytes for each row written.
 */
export async function exportRows(request: ExportRequest, db: DuckDBConnection): Promise<void> {
  const { dataset, rows, format, output } = request;
  const plans = await planColumns(dataset, db, rows);
  const inputs = plans.map(({ input }) => input);
  const selected = plans.map(({ sql, residual }, j) => {
    const residualName = residual === undefined ? "0" : storedName(inputs.push(residual) - 1);
    return sql?.(storedName(j), residualName) ?? storedName(j);
  });
  selected.push(storedName(inputs.length), storedName(inputs.length + 1));

  const { buffers, advance } = streamOf(rows, inputs);
  const columns = buffers.map((doubles, j) => {
    const { texts, type = j < inputs.length ? "DOUBLE" : "BIGINT" } = plans[j] ?? {};
    return texts === undefined ? { doubles, type } : { doubles, texts: format === "csv" ? texts.map(defused) : texts };
  });
  const names = exportedNames(dataset.profile.columns.map(({ name }) => name));
  const aliases = standIns(names);
  const list = selected
    .map((sql, j) => (format === "csv" ? sql : `${sql} AS ${quotedIdentifier(aliases[j])}`))
    .join(", ");
  const options = format === "csv" ? csvOptions(names, rows.recipe.ids.length) : parquetOptions(names.length);
  await runOnStream(
    db,
    { columns, advance },
    (from) => `COPY (SELECT ${list} FROM ${from}) TO ${sqlText(output)} (${options})`,
  );
  if (format === "parquet") await restoreNames(output, aliases, names);
}

/** The header is written as a prefix, since DuckDB would rename columns whose names differ only in case. */
function csvOptions(names: string[], rows: number): string {
  const quoted = (name: string): string => (/[",\r\n]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name);
  const header = names.map(defused).map(quoted).join(",").replaceAll("\0", "");
  return `FORMAT csv, HEADER false, PREFIX ${sqlText(rows > 0 ? `${header}\n` : header)}, SUFFIX '\n', COMPRESSION none`;
}

function parquetOptions(columns: number): string {
  const rows = Math.min(ROW_GROUP_ROWS, Math.ceil(ROW_GROUP_CELLS / columns / CHUNK_ROWS) * CHUNK_ROWS);
  const entries = columns > WIDE_COLUMNS ? 0 : DICTIONARY_ENTRIES;
  return `FORMAT parquet, ROW_GROUP_SIZE ${rows}, DICTIONARY_SIZE_LIMIT ${entries}, WRITE_BLOOM_FILTER false`;
}

/** One buffer for each input, then `_source` and `_partner`. */
function streamOf(
  rows: ExportRequest["rows"],
  inputs: Input[],
): { buffers: Float64Array[]; advance: RowStream["advance"] } {
  const { table, recipe } = rows;
  const { parent, partner } = lineageOf(rows);
  const length = Math.min(CHUNK_ROWS, Math.ceil(ROW_GROUP_CELLS / inputs.length), recipe.ids.length);
  const buffers = Array.from({ length: inputs.length + 2 }, () => new Float64Array(length));
  const [sources, partners] = buffers.slice(inputs.length);
  const featureBuffers: Float64Array[] = [];
  inputs.forEach((input, j) => input.from === "table" && (featureBuffers[input.column] = buffers[j]));
  const fillFeatures = featureFiller(rows, featureBuffers);

  let first = 0;
  const advance = (): number => {
    const count = Math.min(length, recipe.ids.length - first);
    fillFeatures(first, count);
    inputs.forEach((input, j) => {
      if (input.from === "label") buffers[j].set(recipe.labels.subarray(first, first + count));
      if (input.from !== "stored") return;
      const { values, column, inherited } = input;
      for (let i = 0; i < count; i++) {
        const row = parent[first + i];
        buffers[j][i] = inherited || partner[first + i] < 0 ? blockOf(values, row)[offsetOf(values, row) + column] : 0;
      }
    });
    for (let i = 0; i < count; i++) {
      sources[i] = table.source[parent[first + i]];
      partners[i] = partner[first + i] < 0 ? NaN : table.source[partner[first + i]];
    }
    first += count;
    return count;
  };
  return { buffers, advance };
}

function featureFiller(rows: ExportRequest["rows"], buffers: Float64Array[]): (first: number, count: number) => void {
  const read = rowReader(rows);
  const width = rows.table.features.length;
  const tile = new Float64Array(TILE_ROWS * width);
  const tileRows = Array.from({ length: TILE_ROWS }, (_, i) => tile.subarray(i * width, (i + 1) * width));
  return (first, count) => {
    for (let start = 0; start < count; start += TILE_ROWS) {
      const height = Math.min(TILE_ROWS, count - start);
      for (let i = 0; i < height; i++) read(first + start + i, tileRows[i]);
      for (let j = 0; j < width; j++) {
        const buffer = buffers[j];
        for (let i = 0; i < height; i++) buffer[start + i] = tile[i * width + j];
      }
    }
  };
}
