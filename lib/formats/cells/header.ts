import { Problem } from "../../problem.ts";
import { type Job, quoteSome } from "../job.ts";
import { foldText } from "../table/roles.ts";
import { readDate } from "./dates.ts";
import { missingValues } from "./missing.ts";
import { readNumber } from "./numbers.ts";
import { type Cell, type CellSource, cellText, isBlank, type Row } from "./source.ts";

type LineWord = CellSource["lineWord"];
type Kind = "missing" | "value" | "word";

/** How many rows it takes to tell titles and names from data. */
export const LAYOUT_ROWS = 100;
const MOST_TITLE_ROWS = 60;

const filledCount = ({ cells }: Row): number => cells.reduce<number>((sum, cell) => sum + Number(!isBlank(cell)), 0);
const startsWithHash = ({ cells }: Row): boolean => cellText(cells[0]).startsWith("#");
export const extent = ({ cells }: Row): number => cells.findLastIndex((cell) => !isBlank(cell)) + 1;

/** Tells rows of names from rows of data, by the columns that hold numbers or dates further down. */
export class Columns {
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

/** How many of a row's values come again in their columns further down. */
function recurringCount({ cells }: Row, below: Row[]): number {
  return cells.filter((cell, j) => !isBlank(cell) && below.some((row) => row.cells[j] === cell)).length;
}

/** Whether a cell stands above a column of a few repeated values, and is none of them. */
function isOutsider({ cells }: Row, j: number, below: Row[]): boolean {
  const values = new Set(below.map((row) => cellText(row.cells[j])));
  return !isBlank(cells[j]) && !values.has(cellText(cells[j])) && values.size <= below.length / 2;
}

/** In a table of text alone, titles leave cells empty, and neither they nor the names below them recur. */
function pastTextTitles(rows: Row[], from: number, width: number): number {
  const recurring = (i: number): number => recurringCount(rows[i], rows.slice(i + 1, i + LAYOUT_ROWS));
  for (let i = from; i < Math.min(rows.length - 1, MOST_TITLE_ROWS); i++) {
    const isFull = extent(rows[i]) >= width && !rows[i].cells.slice(1, width).some(isBlank);
    if (isFull) return recurring(i) < width / 2 ? i : from;
    if (recurring(i) > 0) break;
  }
  return from;
}

/** Passes over titles, notes and group names: rows that are narrower or emptier than the row of names below them. */
function pastTitles(rows: Row[], width: number, columns: Columns): number {
  const isWide = (row: Row): boolean => row.cells.length >= width && extent(row) <= width + 1;
  const isData = (row: Row): boolean =>
    isWide(row) && filledCount(row) > Math.min(2, width - 1) && columns.cellsOfKind(row, "value").length > 0;
  const isComment = (row: Row): boolean => (!isWide(row) || extent(row) > width) && startsWithHash(row);
  const isNote = (row: Row): boolean =>
    (filledCount(row) === 1 && !isWide(row) && columns.kindOf(row.cells[0]) === "word") ||
    (filledCount(row) === 1 &&
      width > 2 &&
      extent(row) < width &&
      columns.kindOf(row.cells[extent(row) - 1]) === "word") ||
    isComment(row);
  const leading = rows.slice(0, MOST_TITLE_ROWS);
  const firstData = leading.findIndex(isData);
  const above = firstData < 0 ? leading : leading.slice(0, firstData);
  const areNames = (row: Row): boolean =>
    columns.holdsValues.includes(true) ? columns.cellsOfKind(row, "word").length > 0 : true;
  // The first cell of a header is often empty, above the rows' numbers, and that must not let a row of data win.
  const scores = above.map((row) =>
    areNames(row) && row.cells.length >= width - 1 && extent(row) <= width + Number(!startsWithHash(row))
      ? filledCount(row)
      : 0,
  );
  const hasValues = columns.holdsValues.includes(true);
  const best = Math.max(0, ...scores);
  if (hasValues && best > width / 2) return scores.indexOf(best);
  const first = Math.max(
    0,
    leading.findIndex((row) => !isNote(row) && (hasValues || row.cells.length >= width || filledCount(row) > 2)),
  );
  return hasValues ? first : pastTextTitles(rows, first, width);
}

/** The index of the table's first row. Of two full rows of names, the upper is a title if it is set apart. */
export function findTop(rows: Row[], width: number, columns: Columns, lineWord: LineWord): number {
  const top = pastTitles(rows, width, columns);
  const [upper, lower, ...below] = rows.slice(top, top + LAYOUT_ROWS);
  if (below.length === 0 || lower.cells.length < width || recurringCount(lower, below) > 0) return top;
  const hasValues = columns.holdsValues.includes(true);
  // One odd cell may be a rare class or a slip, and is no evidence.
  const oddCells = lower.cells.filter((cell, j) =>
    columns.holdsValues[j] ? columns.kindOf(cell) === "word" : isOutsider(lower, j, below),
  ).length;
  const isUpperData = hasValues && columns.cellsOfKind(upper, "word").length === 0;
  if (oddCells < 2 || isUpperData || columns.cellsOfKind(lower, "value").length > 0) return top;
  if (hasValues && columns.cellsOfKind(lower, "word").length === 0) return top;
  const upperLines = upper.cells.map(cellText).join().split("\n").length;
  const isApart = lower.line > upper.line + upperLines || cellText(upper.cells[0]).startsWith("# ");
  if (isApart && filledCount(lower) >= filledCount(upper)) return top + 1;
  const detail =
    `Both ${lineWord} ${upper.line} and ${lineWord} ${lower.line} (${quoteSome(lower.cells.map(cellText), 5)}) look like ` +
    `names. If the first is a title, set \`skipRows\` to ${lower.line - 1}. If the second holds units, remove it. ` +
    `If it is data, set \`skipRows\` to ${upper.line - 1}.`;
  throw new Problem("AMBIGUOUS_FILE", detail, "options.skipRows");
}

const rises = (numbers: number[]): boolean => numbers.every((value, i) => i === 0 || value > numbers[i - 1]);

function hasEqualSteps(numbers: number[]): boolean {
  const step = numbers[1] - numbers[0];
  return numbers.length > 2 && step !== 0 && numbers.every((value, i) => value === numbers[0] + i * step);
}

/** Undefined where the file does not tell. `hasOddLabel` says that no other row has the top row's label. */
function looksLikeHeader([top, ...body]: Row[], columns: Columns, hasOddLabel: boolean): boolean | undefined {
  const numbersOf = (row: Row): number[] => columns.cellsOfKind(row, "value").map((cell) => Number(cellText(cell)));
  const recurs = (j: number): boolean => body.some(({ cells }) => cells[j] === top.cells[j]);
  // A word that recurs among numbers, such as "more" after 1, 2 and 3, is one of the column's values.
  const words = top.cells.filter(
    (cell, j) => columns.holdsValues[j] && columns.kindOf(cell) === "word" && !recurs(j),
  ).length;
  const numbers = numbersOf(top);
  const texts = top.cells.flatMap((cell, j) => (!columns.holdsValues[j] && !isBlank(cell) ? [j] : []));
  // ID-0 above ID-1 and ID-2 is as good as recurring.
  const stemOf = ({ cells }: Row, j: number): string => cellText(cells[j]).replaceAll(/\d+/g, "0");
  const isSerial = (j: number): boolean => body.length > 0 && body.every((row) => stemOf(row, j) === stemOf(top, j));
  const recurring = texts.filter((j) => recurs(j) || isSerial(j)).length;
  // The name above the rows' numbers is often empty.
  const gaps = top.cells.filter(
    (cell, j) => columns.kindOf(cell) === "missing" && (!isBlank(cell) || (j > 0 && columns.holdsValues[j])),
  ).length;
  if (numbers.length === 0) {
    if (words === 0 && recurring === 0 && gaps > 0) return gaps > texts.length ? false : undefined;
    if (recurring === 0 || words >= recurring) return true;
    return words === 0 && recurring >= texts.length / 2 ? false : undefined;
  }
  // Names can be numbers: positions, years, wavelengths. They rise from left to right, as the data's rows do not.
  const isSeries =
    numbers.length > 1 && recurring === 0 && rises(numbers) && !body.every((row) => rises(numbersOf(row)));
  if (isSeries && numbers.every((value, i) => value === i)) {
    const fractions = body.some((row) => numbersOf(row).some((value) => value % 1));
    if (words + texts.length > 0 || fractions || numbers.length > 4) return true;
    if (numbers.length > 2) return hasOddLabel || undefined;
  }
  if (words > 0 && (isSeries || (words > numbers.length && recurring === 0))) return true;
  // A rare class may well come first and not again for long. Numbers that are names would be in order.
  const isUnordered = !rises(numbers) && !rises(numbers.toReversed());
  if (hasOddLabel && gaps === 0 && !isUnordered) {
    const standsOut = recurringCount(top, body) === 0 && !body.every((row) => hasEqualSteps(numbersOf(row)));
    return (hasEqualSteps(numbers) && standsOut) || undefined;
  }
  return words > 0 || (isSeries && numbers.length > 5) ? undefined : false;
}

export function hasHeader(rows: Row[], columns: Columns, lineWord: LineWord, { options }: Job): boolean {
  if (options.header !== undefined) return options.header;
  const given = [options.label ?? [], options.ignore ?? [], options.categorical ?? []].flat().map(foldText);
  const top = rows[0].cells.map(cellText);
  if (top.some((name) => given.includes(foldText(name)) && columns.kindOf(name) === "word")) return true;
  // A caller who names a column by its position knows that the file has no names.
  const hasOddLabel =
    !given.some((name) => /^c\d+$/.test(name)) && isOutsider(rows[0], columns.holdsValues.length - 1, rows.slice(1));
  // Files that were joined repeat their header, which must not make its names look like values.
  const isCopy = ({ cells }: Row, i: number): boolean => i > 0 && cells.every((cell, j) => cell === rows[0].cells[j]);
  const leading = rows.slice(0, LAYOUT_ROWS);
  const others = leading.filter((row, i) => !isCopy(row, i));
  const header = looksLikeHeader(others.length >= 0.9 * leading.length ? others : leading, columns, hasOddLabel);
  if (header !== undefined) return header;
  const detail =
    `The table's first row (${lineWord} ${rows[0].line}: ${quoteSome(top, 5)}) may be the columns' names or data. ` +
    "Set `header` to true or false.";
  throw new Problem("AMBIGUOUS_FILE", detail, "options.header");
}
