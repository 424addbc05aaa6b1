import { Problem } from "../../problem.ts";
import { checkColumnCount, type Job, quote } from "../job.ts";
import { positionalName } from "../table/roles.ts";
import { Columns, extent, findTop, hasHeader, LAYOUT_ROWS } from "./header.ts";
import { type CellSource, cellText, isBlank, type Row } from "./source.ts";

/** Where a table lies in a grid of cells that a person laid out. */
export interface Layout {
  names: string[];
  header: boolean;
  skipRows: number;
  /** The line on which the first row of data begins. */
  firstLine: number;
  /** How many fields a row usually has, counting empty ones after the last column. */
  fields: number;
}

type LineWord = CellSource["lineWord"];

/** The most frequent value, and the largest of those that tie. */
export function commonest(values: number[]): number {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0][0];
}

/** `rows` are the first rows that are not blank, from below the lines that `skipRows` names. */
export function findLayout(rows: Row[], lineWord: LineWord, job: Job): Layout {
  if (rows.length === 0) throw new Problem("UNUSABLE_DATA", "The file has no rows of data.");
  const fields = commonest(rows.slice(0, LAYOUT_ROWS).map(({ cells }) => cells.length));
  const regular = rows.filter(({ cells }) => cells.length === fields);
  const usualWidth = regular.reduce((widest, row) => Math.max(widest, extent(row)), 0);
  checkColumnCount(usualWidth, job.limits);
  const columns = new Columns(regular.slice(1, LAYOUT_ROWS), usualWidth, job);
  const top = job.options.skipRows === undefined ? findTop(rows, usualWidth, columns, lineWord) : 0;
  const table = rows.slice(top);
  if (table[0].cells.length < usualWidth && columns.cellsOfKind(table[0], "value").length > 0) {
    throw raggedProblem(table[0], usualWidth, lineWord, false);
  }
  const header = hasHeader(table, columns, lineWord, job);
  if (header && table.length === 1) throw new Problem("UNUSABLE_DATA", "The file has a header but no rows of data.");
  if (top > 0) {
    const first = quote(rows[0].cells.map(cellText).join(" ").trim());
    job.warn(`What lies above ${lineWord} ${table[0].line}, from ${first} on, is left out. \`skipRows\` changes that.`);
  }
  const width = header ? Math.max(extent(table[0]), Math.min(table[0].cells.length, usualWidth)) : usualWidth;
  const names = Array.from({ length: width }, (_, j) => (header ? cellText(table[0].cells[j]) : positionalName(j)));
  return { names, header, fields, skipRows: table[0].line - 1, firstLine: table[header ? 1 : 0].line };
}

export function isBlankRow({ cells }: Row): boolean {
  return cells.every(isBlank);
}

export const TOTALS = /^(grand |sub)?(totals?|sum|summe|gesamt|average|mean)\b:?/i;

/** So many rows at the end of a table may be a footer. */
export const HELD_ROWS = 5;

export function startsWithTotals({ cells }: Row): boolean {
  const first = cells.find((cell) => !isBlank(cell));
  return typeof first === "string" && TOTALS.test(first);
}

function footerProblem(what: string): Problem {
  const advice = "If it is a footer, set `skipFooter` to the number of lines below the table.";
  return new Problem("AMBIGUOUS_FILE", `${what} ${advice}`, "options.skipFooter");
}

function raggedProblem(row: Row, width: number, lineWord: LineWord, nearEnd: boolean): Problem {
  const start = quote(row.cells.slice(0, 8).map(cellText).join(" "));
  const what = `The table has ${width} columns, but ${lineWord} ${row.line} (${start}) has ${row.cells.length}.`;
  if (nearEnd) return footerProblem(what);
  const advice = "Put double quotes around values that hold the delimiter, or check `delimiter` and `skipRows`.";
  return new Problem("UNREADABLE_FILE", `${what} ${advice}`, "options.delimiter");
}

/** A value in a last column that the first rows left empty. A layout that has seen the row makes room for it. */
export class LateColumn extends Problem {
  readonly row: Row;

  constructor(row: Row, width: number, lineWord: LineWord) {
    const detail = `The table has ${width} columns, but ${lineWord} ${row.line} has a value in field ${extent(row)}.`;
    super("UNREADABLE_FILE", `${detail} Name that column, or check \`delimiter\`.`, "options.delimiter");
    this.row = row;
  }
}

/** The rows of data, each as wide as the table. Refuses ragged rows, and a last row of totals. */
export async function* tableRows(
  batches: AsyncIterable<Row[]> | Iterable<Row[]>,
  { names, firstLine, fields }: Layout,
  lineWord: LineWord,
  { options: { skipFooter } }: Job,
): AsyncGenerator<Row[]> {
  const width = names.length;
  const fit = (row: Row, nearEnd: boolean): Row => {
    if (row.cells.length === width) return row;
    if (row.cells.length === fields && extent(row) > width) throw new LateColumn(row, width, lineWord);
    if (row.cells.length < width || extent(row) > width) throw raggedProblem(row, width, lineWord, nearEnd);
    return { line: row.line, cells: row.cells.slice(0, width) };
  };
  const heldBack = (skipFooter ?? 0) + HELD_ROWS;
  let totalsAreData = false;
  let held: Row[] = [];
  for await (const batch of batches) {
    const rows = held.concat(batch.filter((row) => row.line >= firstLine && !isBlankRow(row)));
    held = rows.splice(-heldBack);
    totalsAreData ||= rows.some(startsWithTotals);
    yield rows.map((row) => fit(row, false));
  }
  const last = held.slice(0, Math.max(0, held.length - (skipFooter ?? 0))).map((row) => fit(row, true));
  if (skipFooter === undefined && !totalsAreData && last.length > 1) {
    if (last.findIndex(startsWithTotals) === last.length - 1) {
      throw footerProblem(
        `The last row (${lineWord} ${last.at(-1)!.line}) looks like totals. If it is data, set \`skipFooter\` to 0.`,
      );
    }
  }
  yield last;
}
