import { Problem } from "../../problem.ts";
import { checkColumnCount, type Job, quote, quoteSome } from "../job.ts";
import { foldText, positionalName } from "../table/roles.ts";
import { readDate } from "./dates.ts";
import { missingValues } from "./missing.ts";
import { readNumber } from "./numbers.ts";
import { type Cell, type CellSource, cellText, isBlank, type Row } from "./source.ts";

/** Where a table lies in a grid of cells that a person laid out. */
export interface Layout {
  names: string[];
  header: boolean;
  skipRows: number;
  /** The line on which the first row of data begins. */
  firstLine: number;
}

type LineWord = CellSource["lineWord"];
type Kind = "missing" | "value" | "word";

/** How many rows it takes to tell titles and names from data. */
export const LAYOUT_ROWS = 100;
const MOST_TITLE_ROWS = 60;

const filledCount = ({ cells }: Row): number => cells.reduce<number>((sum, cell) => sum + Number(!isBlank(cell)), 0);
const extent = ({ cells }: Row): number => cells.findLastIndex((cell) => !isBlank(cell)) + 1;

/** The most frequent value, and the largest of those that tie. */
export function commonest(values: number[]): number {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0][0];
}

/** Tells rows of names from rows of data, by the columns that hold numbers or dates further down. */
class Columns {
  readonly holdsValues: boolean[];
  readonly #missing: Set<string>;

  constructor(body: Row[], width: number, { options }: Job) {
    this.#missing = missingValues(options).inNumbers;
    const last = body.slice(-Math.min(20, Math.ceil(body.length / 2)));
    this.holdsValues = Array.from({ length: width }, (_, j) => {
      const kinds = last.map(({ cells }) => this.kindOf(cells[j]));
      const values = kinds.filter((kind) => kind === "value").length;
      return values > 0 && values >= kinds.filter((kind) => kind === "word").length;
    });
  }

  kindOf(cell: Cell = null): Kind {
    if (typeof cell !== "string") return cell === null ? "missing" : "value";
    if (this.#missing.has(cell)) return "missing";
    return (readNumber(cell) ?? readDate(cell)) ? "value" : "word";
  }

  /** The row's cells of one kind in the columns that hold values. */
  cellsOfKind({ cells }: Row, kind: Kind): Cell[] {
    return cells.filter((cell, j) => this.holdsValues[j] && this.kindOf(cell) === kind);
  }
}

/** Passes over titles, notes and group names: rows that are narrower or emptier than the row of names below them. */
function findTop(rows: Row[], width: number, columns: Columns): number {
  const isWide = (row: Row): boolean => row.cells.length >= width && extent(row) <= width + 1;
  const isData = (row: Row): boolean =>
    isWide(row) && filledCount(row) > Math.min(2, width - 1) && columns.cellsOfKind(row, "value").length > 0;
  const isNote = (row: Row): boolean =>
    (filledCount(row) === 1 && !isWide(row) && columns.kindOf(row.cells[0]) === "word") ||
    (filledCount(row) === 1 &&
      width > 2 &&
      extent(row) < width &&
      columns.kindOf(row.cells[extent(row) - 1]) === "word") ||
    (!isWide(row) && cellText(row.cells[0]).startsWith("#"));
  const leading = rows.slice(0, MOST_TITLE_ROWS);
  const firstData = leading.findIndex(isData);
  const above = firstData < 0 ? leading : leading.slice(0, firstData);
  const areNames = (row: Row): boolean =>
    columns.holdsValues.includes(true) ? columns.cellsOfKind(row, "word").length > 0 : true;
  // The first cell of a header is often empty, above the rows' numbers, and that must not let a row of data win.
  const scores = above.map((row) =>
    areNames(row) && row.cells.length >= width - 1 && extent(row) <= width + 1 ? filledCount(row) : 0,
  );
  const hasValues = columns.holdsValues.includes(true);
  const best = Math.max(0, ...scores);
  if (hasValues && best > width / 2) return scores.indexOf(best);
  return Math.max(
    0,
    leading.findIndex((row) => !isNote(row) && (hasValues || row.cells.length >= width || filledCount(row) > 2)),
  );
}

const rises = (numbers: number[]): boolean => numbers.every((value, i) => i === 0 || value > numbers[i - 1]);

/** Undefined where the file does not tell. */
function looksLikeHeader([top, ...body]: Row[], columns: Columns): boolean | undefined {
  const numbersOf = (row: Row): number[] => columns.cellsOfKind(row, "value").map((cell) => Number(cellText(cell)));
  const recurs = (j: number): boolean => body.some(({ cells }) => cells[j] === top.cells[j]);
  // A word that recurs among numbers, such as "more" after 1, 2 and 3, is one of the column's values.
  const words = top.cells.filter(
    (cell, j) => columns.holdsValues[j] && columns.kindOf(cell) === "word" && !recurs(j),
  ).length;
  const numbers = numbersOf(top);
  const texts = top.cells.flatMap((cell, j) => (!columns.holdsValues[j] && !isBlank(cell) ? [j] : []));
  const recurring = texts.filter(recurs).length;
  if (numbers.length === 0) {
    if (recurring === 0 || words >= recurring) return true;
    return words === 0 && recurring >= texts.length / 2 ? false : undefined;
  }
  // Names can be numbers: positions, years, wavelengths. They rise from left to right, as the data's rows do not.
  const isSeries =
    numbers.length > 1 && recurring === 0 && rises(numbers) && !body.every((row) => rises(numbersOf(row)));
  if (isSeries && numbers.every((value, i) => value === i)) {
    const fractions = body.some((row) => numbersOf(row).some((value) => value % 1));
    if (words + texts.length > 0 || fractions || numbers.length > 4) return true;
  }
  if (words > 0) return isSeries || (words > numbers.length && recurring === 0) ? true : undefined;
  return isSeries && numbers.length > 5 ? undefined : false;
}

function hasHeader(rows: Row[], columns: Columns, lineWord: LineWord, { options }: Job): boolean {
  if (options.header !== undefined) return options.header;
  const given = [options.label ?? [], options.ignore ?? [], options.categorical ?? []].flat().map(foldText);
  const top = rows[0].cells.map(cellText);
  if (top.some((name) => given.includes(foldText(name)) && columns.kindOf(name) === "word")) return true;
  const header = looksLikeHeader(rows, columns);
  if (header !== undefined) return header;
  const detail =
    `The table's first row (${lineWord} ${rows[0].line}: ${quoteSome(top, 5)}) may be the columns' names or data. ` +
    "Set `header` to true or false.";
  throw new Problem("AMBIGUOUS_FILE", detail, "options.header");
}

/** `rows` are the first rows that are not blank, from below the lines that `skipRows` names. */
export function findLayout(rows: Row[], lineWord: LineWord, job: Job): Layout {
  if (rows.length === 0) throw new Problem("UNUSABLE_DATA", "The file has no rows of data.");
  const fields = commonest(rows.slice(0, LAYOUT_ROWS).map(({ cells }) => cells.length));
  const regular = rows.filter(({ cells }) => cells.length === fields);
  const usualWidth = regular.reduce((widest, row) => Math.max(widest, extent(row)), 0);
  checkColumnCount(usualWidth, job.limits);
  const columns = new Columns(regular.slice(1, LAYOUT_ROWS), usualWidth, job);
  const top = job.options.skipRows === undefined ? findTop(rows, usualWidth, columns) : 0;
  const table = rows.slice(top, top + LAYOUT_ROWS);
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
  return { names, header, skipRows: table[0].line - 1, firstLine: table[header ? 1 : 0].line };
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

/** The rows of data, each as wide as the table. Refuses ragged rows, and a last row of totals. */
export async function* tableRows(
  batches: AsyncIterable<Row[]> | Iterable<Row[]>,
  { names, firstLine }: Layout,
  lineWord: LineWord,
  { options: { skipFooter } }: Job,
): AsyncGenerator<Row[]> {
  const width = names.length;
  const fit = (row: Row, nearEnd: boolean): Row => {
    if (row.cells.length === width) return row;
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
