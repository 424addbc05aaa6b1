import type { DuckDBConnection } from "@duckdb/node-api";
import { lineageOf } from "../../ml/table/lineage.ts";
import { blockOf, offsetOf } from "../../ml/table/matrix.ts";
import { type Rows, rowReader } from "../../ml/table/rows.ts";
import { sqlText } from "../duckdb.ts";
import { storedName } from "../profile.ts";
import { CHUNK_ROWS } from "./chunks.ts";
import { defused, exportedNames } from "./export-names.ts";
import { type ColumnPlan, type Input, planColumns } from "./export-plan.ts";
import type { Chunk } from "./pages.ts";
import { createGroupFile, finishGroupFile, groupRows, type RowGroup, writeGroup } from "./row-groups.ts";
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

/** Bounds what is held at once. */
const GROUP_CELLS = 2 ** 20;
const CHUNK_CELLS = 2 ** 23;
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
  const residuals = plans.map(({ residual }) => residual && inputs.push(residual) - 1);
  const names = exportedNames(dataset.profile.columns.map(({ name }) => name));
  if (format === "parquet") {
    const stream = streamOf(rows, inputs, groupRows(GROUP_CELLS, inputs.length));
    return writeParquet(output, names, plans, residuals, stream);
  }
  const selected = plans.map(
    ({ sql }, j) => sql?.(storedName(j), residuals[j] ? storedName(residuals[j]) : "0") ?? storedName(j),
  );
  selected.push(storedName(inputs.length), storedName(inputs.length + 1));
  const { buffers, advance } = streamOf(rows, inputs, Math.min(CHUNK_ROWS, Math.ceil(CHUNK_CELLS / inputs.length)));
  const columns = buffers.map((doubles, j) => {
    const { texts, type = j < inputs.length ? "DOUBLE" : "BIGINT" } = plans[j] ?? {};
    return texts === undefined ? { doubles, type } : { doubles, texts: texts.map(defused) };
  });
  const options = csvOptions(names, rows.recipe.ids.length);
  await runOnStream(
    db,
    { columns, advance },
    (from) => `COPY (SELECT ${selected.join(", ")} FROM ${from}) TO ${sqlText(output)} (${options})`,
  );
}

/** The header is written as a prefix, since DuckDB would rename columns whose names differ only in case. */
function csvOptions(names: string[], rows: number): string {
  const quoted = (name: string): string => (/[",\r\n]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name);
  const header = names.map(defused).map(quoted).join(",").replaceAll("\0", "");
  return `FORMAT csv, HEADER false, PREFIX ${sqlText(rows > 0 ? `${header}\n` : header)}, SUFFIX '\n', COMPRESSION none`;
}

/** Renumbers the codes to count only the texts that occur, and returns those. */
function usedTexts(codes: Float64Array, texts: string[]): string[] {
  const used = new Map<number, number>();
  for (let i = 0; i < codes.length; i++) {
    if (Number.isNaN(codes[i])) continue;
    if (!used.has(codes[i])) used.set(codes[i], used.size);
    codes[i] = used.get(codes[i])!;
  }
  return [...used.keys()].map((code) => texts[code]);
}

/** `residuals` says which of the buffers holds each column's residual. */
function writeParquet(
  path: string,
  names: string[],
  plans: ColumnPlan[],
  residuals: (number | undefined)[],
  { buffers, advance }: Stream,
): void {
  const types = plans.map(({ texts, storedType, type }) => (texts ? "VARCHAR" : (storedType ?? type ?? "DOUBLE")));
  const file = createGroupFile(path);
  const groups: RowGroup[] = [];
  for (let count = advance(); count > 0; count = advance()) {
    const chunks = plans.map(({ texts, exact }, j): Chunk => {
      const values = buffers[j].subarray(0, count);
      return {
        type: types[j],
        values,
        texts: texts && usedTexts(values, texts),
        exact: exact && ((value, row) => exact(value, buffers[residuals[j]!][row])),
      };
    });
    const lineage = buffers.slice(-2).map((values): Chunk => ({ type: "BIGINT", values: values.subarray(0, count) }));
    groups.push(writeGroup(file, [...chunks, ...lineage]));
  }
  finishGroupFile(file, names, [...types, "BIGINT", "BIGINT"], groups);
}

interface Stream {
  /** One for each input, then `_source` and `_partner`. */
  buffers: Float64Array[];
  advance: RowStream["advance"];
}

function streamOf(rows: ExportRequest["rows"], inputs: Input[], mostRows: number): Stream {
  const { table, recipe } = rows;
  const { parent, partner } = lineageOf(rows);
  const length = Math.min(mostRows, recipe.ids.length);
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
