import type { DuckDBConnection } from "@duckdb/node-api";
import type { Matrix } from "../../ml/table/matrix.ts";
import type { Rows } from "../../ml/table/rows.ts";
import { sqlText } from "../duckdb.ts";
import { type Column, storedName } from "../profile.ts";
import { Dictionary } from "./dictionary.ts";
import type { StoredType } from "./pages.ts";
import { type Expression, numberSql, type StoredDataset, scan } from "./scan.ts";

/** Where the doubles of an exported column come from. */
export type Input =
  | { from: "label" }
  /** A column of the rows themselves. */
  | { from: "table"; column: number }
  /** A column that the rows lack, with one value for each of the table's rows. A made row takes its source's, or 0. */
  | { from: "stored"; values: Matrix; column: number; inherited: boolean };

export interface ColumnPlan {
  input: Input;
  /** What the input's codes stand for, in a column of text. */
  texts?: string[];
  /** What a double leaves out of an original value: the last digits of a large integer, or of a time. */
  residual?: Input;
  /** The number type in which DuckDB gets the input. Default: DOUBLE. */
  type?: StoredType;
  /** The column from the SQL names of its input and its residual. Default: the input as it is. */
  sql?: (input: string, residual: string) => string;
  /** The column's type in Parquet, where that is not `type`. */
  storedType?: StoredType;
  /** What `sql` gives, as Parquet's integer, for a column with a residual. */
  exact?: (input: number, residual: number) => bigint;
}

type ExportedRows = Pick<Rows, "table" | "recipe">;

/** A column of identifiers gains nothing from a dictionary of all its values. */
const REMEMBERED_TEXTS = 2 ** 16;
const DAY_MICROSECONDS = 86_400_000_000;

/** A plan for each of the dataset's columns. It loads what the table lacks, for the table's rows alone. */
export async function planColumns(
  dataset: StoredDataset,
  db: DuckDBConnection,
  rows: ExportedRows,
): Promise<ColumnPlan[]> {
  const { table } = rows;
  const { columns } = dataset.profile;
  const empty = await db.run(`FROM read_parquet(${sqlText(dataset.path)}) LIMIT 0`);
  const storedTypes = empty.columnTypes().map(String) as StoredType[];
  const featureOf = new Map(table.features.map(({ name }, j) => [name, j]));

  const lacking = columns.map((column, index): Expression | undefined => {
    if (column.role === "label" || featureOf.has(column.name)) return undefined;
    if (column.type !== "categorical") return { sql: numberSql(column, index) };
    return { sql: storedName(index), dictionary: new Dictionary({ remembered: REMEMBERED_TEXTS }) };
  });
  const carried = await load(dataset, db, rows, lacking, true);
  const hasWhole = columns.some(({ whole }) => whole);
  const [largestInTable, largestCarried] = [table.values, carried.find(Boolean)?.values].map((values) =>
    hasWhole && values ? largestByColumn(values) : [],
  );
  const unbounded = unboundedColumns(rows);

  const plans = columns.map((column, index): ColumnPlan & { residualSql?: string } => {
    if (column.role === "label") return { input: { from: "label" }, texts: table.classes.names };
    const feature = featureOf.get(column.name) ?? -1;
    const input = carried[index] ?? { from: "table", column: feature };
    if (column.type === "categorical") {
      return { input, texts: lacking[index]?.dictionary?.texts ?? table.features[feature].categories };
    }
    if (column.type === "time") return { input, ...timePlan(column, index) };
    const largest = (input.from === "table" ? largestInTable : largestCarried)[input.column];
    return { input, ...numberPlan(column, index, storedTypes[index], { largest, unbounded: unbounded(feature) }) };
  });

  const residuals = plans.map(({ residualSql }) => (residualSql === undefined ? undefined : { sql: residualSql }));
  const loaded = await load(dataset, db, rows, residuals, false);
  return plans.map((plan, index) => {
    const residual = loaded[index] && { ...loaded[index], inherited: plan.input.from === "stored" };
    return { ...plan, residual };
  });
}

async function load(
  dataset: StoredDataset,
  db: DuckDBConnection,
  { table }: ExportedRows,
  expressions: (Expression | undefined)[],
  inherited: boolean,
): Promise<(Extract<Input, { from: "stored" }> | undefined)[]> {
  const values = await scan(
    dataset,
    db,
    table.source,
    expressions.filter((expression) => expression !== undefined),
  );
  let column = 0;
  return expressions.map((expression) => expression && { from: "stored", values, column: column++, inherited });
}

type TypePlan = Pick<ColumnPlan, "type" | "sql" | "storedType" | "exact"> & { residualSql?: string };

function timePlan(column: Column, index: number): TypePlan {
  if (column.whole) return { type: "INTEGER", storedType: "DATE", sql: (days) => `DATE '1970-01-01' + ${days}` };
  const microseconds = (days: string): string => `floor(${days} * ${DAY_MICROSECONDS} + 0.5)::BIGINT`;
  const rounded = microseconds(numberSql(column, index));
  return {
    sql: (days, residual) => `make_timestamp(${microseconds(days)} + ${residual}::BIGINT)`,
    storedType: "TIMESTAMP",
    exact: (days, residual) => BigInt(Math.floor(days * DAY_MICROSECONDS + 0.5)) + BigInt(residual),
    residualSql: `coalesce(epoch_us(${storedName(index)}) - ${rounded}, 0)`,
  };
}

/** Integers keep their stored type unless a made row may lie outside it. */
function numberPlan(
  { whole }: Column,
  index: number,
  storedType: StoredType,
  { largest, unbounded }: { largest: number; unbounded: boolean },
): TypePlan {
  const isFloat = storedType === "DOUBLE" || storedType === "FLOAT";
  if (!whole) return { type: storedType };
  if (largest < 2 ** 53) return { type: isFloat || unbounded ? "BIGINT" : storedType };
  if (isFloat) return { type: largest < 2 ** 60 ? "BIGINT" : storedType };

  const name = storedName(index);
  const [low, high] = storedType === "UBIGINT" ? [0n, 2n ** 64n - 1n] : [-(2n ** 63n), 2n ** 63n - 1n];
  return {
    sql: (input, residual) => {
      // The double nearest to the type's largest value lies outside the type.
      const exact = `${input}::HUGEINT + ${residual}::HUGEINT`;
      return `(CASE WHEN ${exact} < ${low} THEN ${low} WHEN ${exact} > ${high} THEN ${high} ELSE ${exact} END)::${storedType}`;
    },
    storedType,
    exact: (input, residual) => {
      const exact = BigInt(Math.round(input)) + BigInt(residual);
      return exact < low ? low : exact > high ? high : exact;
    },
    residualSql: `coalesce(${name}::HUGEINT - ${name}::DOUBLE::HUGEINT, 0)::DOUBLE`,
  };
}

/** Whether made rows may lie beyond their parents in a column of the table. */
function unboundedColumns({ recipe }: ExportedRows): (column: number) => boolean {
  const extrapolates = recipe.made.some(({ gap }) => gap.some((share) => share < 0 || share > 1));
  const stored = new Set(recipe.made.flatMap(({ storedColumns }) => Array.from(storedColumns)));
  return (column) => column >= 0 && (extrapolates || stored.has(column));
}

function largestByColumn({ blocks, columns }: Matrix): Float64Array {
  const largest = new Float64Array(columns);
  for (const block of blocks) {
    for (let at = 0; at < block.length; at += columns) {
      for (let j = 0; j < columns; j++) if (Math.abs(block[at + j]) > largest[j]) largest[j] = Math.abs(block[at + j]);
    }
  }
  return largest;
}
