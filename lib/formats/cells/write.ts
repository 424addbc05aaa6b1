import { fileWriter, ParquetWriter, type SchemaElement } from "hyparquet-writer";
import { storedName } from "../profile.ts";
import type { ColumnFacts } from "../table/describe.ts";
import { DAY_MS } from "./dates.ts";
import type { ColumnPlan } from "./plan.ts";
import type { Cell } from "./source.ts";

const GROUP_CELLS = 4_000_000;
const GROUP_CHARS = 2 ** 26;
/** Each row group adds to the footer for every column, so groups stay long even in a very wide table. */
const FEWEST_GROUP_ROWS = 1024;
const MOST_GROUP_ROWS = 122_880;

function storedType({ type, whole }: ColumnFacts): Omit<SchemaElement, "name"> {
  if (type === "categorical") return { type: "BYTE_ARRAY", converted_type: "UTF8" };
  if (type === "numeric") return { type: "DOUBLE" };
  return whole ? { type: "INT32", converted_type: "DATE" } : { type: "INT64", converted_type: "TIMESTAMP_MICROS" };
}

function storedValues(values: Float64Array, { type, whole, missing }: ColumnFacts): Float64Array | unknown[] {
  if (type === "numeric" && missing === 0) return values;
  return Array.from(values, (value) => {
    if (Number.isNaN(value)) return null;
    return type === "numeric" ? value : whole ? value / DAY_MS : BigInt(Math.round(value * 1000));
  });
}

/**
 * Writes rows of cells as the dataset's Parquet file, one row group at a time. A DuckDB table on the way would pin a
 * block of memory for every column, which 25,000 columns do not survive.
 */
export class CellWriter {
  readonly facts: ColumnFacts[];
  readonly #plans: ColumnPlan[];
  readonly #columns: (Float64Array | (string | null)[])[];
  readonly #capacity: number;
  readonly #file: ParquetWriter;
  #rows = 0;
  #chars = 0;

  constructor(path: string, plans: ColumnPlan[], rowCount: number) {
    this.#plans = plans;
    this.facts = plans.map(({ type, whole = type === "numeric" }) => ({ type, whole, missing: 0, hadInfinity: false }));
    const groupRows = Math.max(FEWEST_GROUP_ROWS, Math.ceil(GROUP_CELLS / plans.length));
    this.#capacity = Math.min(rowCount, groupRows, MOST_GROUP_ROWS);
    this.#columns = plans.map(({ type }) => (type === "categorical" ? [] : new Float64Array(this.#capacity)));
    const elements = this.facts.map(
      (column, j): SchemaElement => ({ name: storedName(j), repetition_type: "OPTIONAL", ...storedType(column) }),
    );
    const schema = [{ name: "dataset", num_children: plans.length }, ...elements];
    this.#file = new ParquetWriter({ writer: fileWriter(path), schema, codec: "UNCOMPRESSED", statistics: false });
  }

  /** The row reaches the file at a later `flush`, which is due once this returns true. */
  add(cells: Cell[]): boolean {
    for (let j = 0; j < cells.length; j++) {
      const value = this.#plans[j].read(cells[j]);
      const [column, facts] = [this.#columns[j], this.facts[j]];
      if (Array.isArray(column)) {
        column[this.#rows] = value as string | null;
        if (value === null) facts.missing++;
        else this.#chars += (value as string).length;
      } else if (Number.isFinite(value)) {
        column[this.#rows] = value as number;
        if (facts.whole && !Number.isInteger(value)) facts.whole = false;
      } else {
        if (Number.isNaN(value)) throw new Error("A cell does not fit the plan that was made from it.");
        column[this.#rows] = NaN;
        facts.missing++;
        facts.hadInfinity ||= value !== null;
      }
    }
    return ++this.#rows === this.#capacity || this.#chars > GROUP_CHARS;
  }

  async flush(): Promise<void> {
    const rows = this.#rows;
    if (rows === 0) return;
    const columnData = this.#columns.map((column, j) => ({
      name: storedName(j),
      data: Array.isArray(column) ? column.slice(0, rows) : storedValues(column.subarray(0, rows), this.facts[j]),
      offsetIndex: false,
    }));
    await this.#file.write({ columnData, rowGroupSize: rows });
    [this.#rows, this.#chars] = [0, 0];
  }

  async finish(): Promise<void> {
    await this.flush();
    await this.#file.finish();
  }
}
