import { storedName } from "../profile.ts";
import type { Chunk, StoredType } from "../stored/pages.ts";
import {
  createGroupFile,
  finishGroupFile,
  type GroupFile,
  groupRows,
  type RowGroup,
  writeGroup,
} from "../stored/row-groups.ts";
import type { ColumnFacts } from "../table/describe.ts";
import { DAY_MS } from "./dates.ts";
import type { CellReader, ColumnPlan } from "./plan.ts";
import type { Cell } from "./source.ts";

const GROUP_CELLS = 4_000_000;
const GROUP_CHARS = 2 ** 26;

/** A column of some rows as its reader gives it, with NaN for missing. Text is an index into `texts`. */
export interface ReadColumn {
  values: Float64Array;
  texts: string[];
}

/** A row group, and the columns in which it has an infinity or a fraction. */
export interface PlannedGroup extends RowGroup {
  infinite: number[];
  fractional: number[];
}

function storedType({ type, whole }: ColumnPlan): StoredType {
  return type === "categorical" ? "VARCHAR" : type === "numeric" ? "DOUBLE" : whole ? "DATE" : "TIMESTAMP";
}

function hasFraction(values: Float64Array): boolean {
  for (let i = 0; i < values.length; i++) if (Math.floor(values[i]) < values[i]) return true;
  return false;
}

/** Overwrites the columns. `mayBeInfinite` saves a look at every value. */
export function writePlanned(
  file: GroupFile,
  plans: ColumnPlan[],
  columns: ReadColumn[],
  mayBeInfinite: boolean,
): PlannedGroup {
  const numeric = plans.flatMap(({ type }, j) => (type === "numeric" ? [j] : []));
  const infinite = numeric.filter(
    (j) => mayBeInfinite && columns[j].values.some((value) => Math.abs(value) === Infinity),
  );
  const fractional = numeric.filter((j) => hasFraction(columns[j].values));
  const chunks = columns.map(({ values, texts }, j): Chunk => {
    const type = storedType(plans[j]);
    if (type === "DATE") for (let i = 0; i < values.length; i++) values[i] /= DAY_MS;
    if (type === "TIMESTAMP") for (let i = 0; i < values.length; i++) values[i] *= 1000;
    return { type, values, texts };
  });
  return { ...writeGroup(file, chunks), infinite, fractional };
}

/** Ends the dataset's Parquet file, and says what its columns hold. */
export function finishPlanned(file: GroupFile, plans: ColumnPlan[], groups: PlannedGroup[]): ColumnFacts[] {
  const names = plans.map((_, j) => storedName(j));
  finishGroupFile(file, names, plans.map(storedType), groups);
  const facts = plans.map(({ type, whole = type === "numeric" }) => ({ type, whole, missing: 0, hadInfinity: false }));
  for (const { chunks, infinite, fractional } of groups) {
    chunks.forEach(({ nulls }, j) => (facts[j].missing += nulls));
    for (const j of infinite) facts[j].hadInfinity = true;
    for (const j of fractional) facts[j].whole = false;
  }
  return facts;
}

/**
 * Writes rows of cells as the dataset's Parquet file, one row group at a time. A DuckDB table on the way would pin a
 * block of memory for every column, which 25,000 columns do not survive.
 */
export class CellWriter {
  readonly #plans: ColumnPlan[];
  readonly #readers: CellReader[];
  readonly #columns: { values: Float64Array; codes: Map<string, number> }[];
  readonly #file: GroupFile;
  readonly #groups: PlannedGroup[] = [];
  #rows = 0;
  #chars = 0;
  #hasInfinity = false;

  constructor(path: string, plans: ColumnPlan[], readers: CellReader[], rowCount: number) {
    this.#plans = plans;
    this.#readers = readers;
    const capacity = Math.min(rowCount, groupRows(GROUP_CELLS, plans.length));
    this.#columns = plans.map(() => ({ values: new Float64Array(capacity), codes: new Map() }));
    this.#file = createGroupFile(path);
  }

  add(cells: Cell[]): void {
    for (let j = 0; j < cells.length; j++) {
      const value = this.#readers[j](cells[j]);
      const { values, codes } = this.#columns[j];
      if (Number.isNaN(value)) throw new Error("A cell does not fit the plan that was made from it.");
      if (typeof value === "string" && !codes.has(value)) {
        codes.set(value, codes.size);
        this.#chars += value.length;
      }
      this.#hasInfinity ||= value === Infinity || value === -Infinity;
      values[this.#rows] = typeof value === "string" ? codes.get(value)! : (value ?? NaN);
    }
    if (++this.#rows === this.#columns[0].values.length || this.#chars > GROUP_CHARS) this.#flush();
  }

  finish(): ColumnFacts[] {
    if (this.#rows > 0) this.#flush();
    return finishPlanned(this.#file, this.#plans, this.#groups);
  }

  #flush(): void {
    const columns = this.#columns.map(({ values, codes }) => ({
      values: values.subarray(0, this.#rows),
      texts: [...codes.keys()],
    }));
    this.#groups.push(writePlanned(this.#file, this.#plans, columns, this.#hasInfinity));
    for (const { codes } of this.#columns) codes.clear();
    [this.#rows, this.#chars, this.#hasInfinity] = [0, 0, false];
  }
}
