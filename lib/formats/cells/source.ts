import type { Reading } from "../profile.ts";

/** Text has yet to be interpreted. A number or a date is one by the word of its format. */
export type Cell = string | number | Date | null;

export interface Row {
  /** Where the row begins in the file, counting from 1. */
  line: number;
  cells: Cell[];
}

/** Rows in batches. Each call starts again from the top. */
export type Rows = () => AsyncIterable<Row[]> | Iterable<Row[]>;

/** A table whose columns' types follow from its cells. Every row has one cell for each name. */
export interface CellSource {
  names: string[];
  rows: Rows;
  reading: Reading;
  /** What the format calls the thing that `Row.line` counts. */
  lineWord: "line" | "row" | "record";
  /** The label column, where the format names one. */
  label?: string;
  /** Whether the format declares its types and its missing values, so that text is a category just as it stands. */
  verbatim?: boolean;
}

export function isBlank(cell: Cell | undefined): boolean {
  return cell === "" || cell === null || cell === undefined;
}

export function cellText(cell: Cell): string {
  return cell instanceof Date ? cell.toISOString().replace("T00:00:00.000Z", "") : String(cell ?? "");
}
