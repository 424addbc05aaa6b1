import { Problem } from "../../problem.ts";
import type { Row } from "../cells/source.ts";
import { LINE_END, type Lines, LONGEST_RECORD_CHARS } from "./lines.ts";

const SINGLE_QUOTE = 39;

/** Spaces around a value, and single quotes around all of it, are no part of it. */
export function tidy(field: string): string {
  const [first, last] = [field.charCodeAt(0), field.charCodeAt(field.length - 1)];
  if (first > SINGLE_QUOTE && first < 128 && last > SINGLE_QUOTE && last < 128) return field;
  const text = field.trim();
  return text.length > 1 && text[0] === "'" && text.indexOf("'", 1) === text.length - 1 ? text.slice(1, -1) : text;
}

/**
 * If a quoted value in this column would be several rows of one width without its quotes, that width. Otherwise 0.
 * Two stray quotes, such as ditto or inch marks, make such a value of the rows between them.
 */
export function swallowedWidth(value: string, column: number, delimiter: string): number {
  const texts = value.split(LINE_END);
  const count = (text: string): number => text.split(delimiter === " " ? /[ \t]+/ : delimiter).length;
  const width = column + count(texts[0]);
  const isRow = (text: string): boolean =>
    text.trim() === "" || count(delimiter === " " ? text.trim() : text) === width;
  const last = delimiter === " " ? texts.at(-1)!.trimStart() : texts.at(-1)!;
  return texts.length > 1 && width > 1 && count(last) === column + 1 && texts.slice(1, -1).every(isRow) ? width : 0;
}

/**
 * Splits lines into fields as RFC 4180 does, and also takes mixed line ends, rows of any
 * width, spaces around quotes, and columns lined up with spaces. It knows the line on which each row begins.
 */
export class FieldSplitter {
  readonly #delimiter: string;
  readonly #mostFields: number;
  /** A row whose last field is in quotes that are still open. */
  #open?: { row: Row; text: string; before: string };
  /** The width of the rows that a value in the current row may have swallowed, and the line on which it ends. */
  #swallowed?: { width: number; line: number };

  /** Fields past `mostFields` are not split off. */
  constructor(delimiter: string, mostFields: number) {
    this.#delimiter = delimiter;
    this.#mostFields = mostFields;
  }

  split({ first, texts }: Lines): Row[] {
    const rows: Row[] = [];
    texts.forEach((text, i) => {
      const line = this.#delimiter === " " && !this.#open ? text.trim() : text;
      if (this.#open || line.includes('"')) this.#splitQuoted(line, first + i, rows);
      else {
        const fields = line.split(this.#delimiter === " " ? /[ \t]+/ : this.#delimiter, this.#mostFields);
        rows.push({ line: first + i, cells: fields.map(tidy) });
      }
    });
    return rows;
  }

  end(): void {
    if (!this.#open) return;
    const detail = `A double quote in line ${this.#open.row.line} is never closed. Inside quotes, write a quote twice.`;
    throw new Problem("UNREADABLE_FILE", detail);
  }

  #fieldEnd(line: string, from: number): number {
    let end = from;
    if (this.#delimiter !== " ") end = line.indexOf(this.#delimiter, from);
    else while (end < line.length && line[end] !== " " && line[end] !== "\t") end++;
    return end < 0 ? line.length : end;
  }

  #splitQuoted(line: string, lineNumber: number, rows: Row[]): void {
    const row = this.#open?.row ?? { line: lineNumber, cells: [] };
    let quoted = this.#open && `${this.#open.text}\n`;
    let before = this.#open?.before;
    if (!this.#open) this.#swallowed = undefined;
    this.#open = undefined;
    for (let at = 0; at <= line.length && row.cells.length < this.#mostFields; ) {
      const start = at;
      if (quoted === undefined) {
        while (line[at] === " " || (line[at] === "\t" && this.#delimiter !== "\t")) at++;
        if (line[at] === '"') [quoted, at] = ["", at + 1];
        else if (at === line.length && this.#delimiter === " ") break;
      }
      if (quoted !== undefined) {
        let close = line.indexOf('"', at);
        while (close >= 0 && line[close + 1] === '"') close = line.indexOf('"', close + 2);
        quoted += line.slice(at, close < 0 ? undefined : close).replaceAll('""', '"');
        if (close < 0) {
          this.#open = { row, text: quoted, before: before ?? line.slice(0, start + 1) };
          if (quoted.length > LONGEST_RECORD_CHARS) this.end();
          return;
        }
        at = close + 1;
        if (before !== undefined) this.#noteSwallowed(quoted, before + line.slice(at), row.cells.length, lineNumber);
        before = undefined;
      }
      const end = this.#fieldEnd(line, at);
      const rest = line.slice(at, end);
      const goesOn = quoted !== undefined && rest.trim() !== "";
      if (goesOn && row.line < lineNumber) throw textAfterQuote(row.line, lineNumber);
      // In `"Yes" he said`, the quotes are part of the text.
      row.cells.push(tidy(goesOn ? line.slice(start, end) : (quoted ?? rest)));
      [quoted, at] = [undefined, end + this.#delimiter.length];
    }
    if (this.#swallowed?.width === row.cells.length) throw strayQuotes(row.line, this.#swallowed.line);
    rows.push(row);
  }

  #noteSwallowed(value: string, around: string, column: number, line: number): void {
    // Commas in prose have a space after them, which tells them from the delimiters of a file that has none.
    const spaced = `${this.#delimiter} `;
    if (this.#delimiter !== " " && value.includes(spaced) && !around.includes(spaced)) return;
    const width = swallowedWidth(value, column, this.#delimiter);
    if (width > 0) this.#swallowed = { width, line };
  }
}

/** The row that some text holds. Undefined if its quotes are at fault. */
export function splitAlone(text: string, delimiter: string): Row | undefined {
  try {
    return new FieldSplitter(delimiter, 2 ** 30).split({ first: 1, texts: text.split(LINE_END) })[0];
  } catch (error) {
    if (error instanceof Problem) return undefined;
    throw error;
  }
}

/** Refused because a stray quote that a later one closes would swallow the rows between them. */
function textAfterQuote(opened: number, closed: number): Problem {
  const detail =
    `A quoted value in line ${opened} goes on after its closing quote in line ${closed}. ` +
    "Inside quotes, write a quote twice, or check `delimiter`.";
  return new Problem("UNREADABLE_FILE", detail, "options.delimiter");
}

function strayQuotes(opened: number, closed: number): Problem {
  const detail =
    `Double quotes in lines ${opened} and ${closed} make one value of lines that each look like a row. If the quotes ` +
    'are text, write 5" as "5""". If it is one value, save the table as Parquet, xlsx or JSON.';
  return new Problem("AMBIGUOUS_FILE", detail);
}
