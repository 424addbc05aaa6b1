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
 * Splits lines into fields as RFC 4180 does, and also takes mixed line ends, rows of any
 * width, spaces around quotes, and columns lined up with spaces. It knows the line on which each row begins.
 */
export class FieldSplitter {
  readonly #delimiter: string;
  readonly #mostFields: number;
  /** A row whose last field is in quotes that are still open. */
  #open?: { row: Row; text: string };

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
          this.#open = { row, text: quoted };
          if (quoted.length > LONGEST_RECORD_CHARS) this.end();
          return;
        }
        at = close + 1;
      }
      const end = this.#fieldEnd(line, at);
      const rest = line.slice(at, end);
      const goesOn = quoted !== undefined && rest.trim() !== "";
      if (goesOn && row.line < lineNumber) throw textAfterQuote(row.line, lineNumber);
      // In `"Yes" he said`, the quotes are part of the text.
      row.cells.push(tidy(goesOn ? line.slice(start, end) : (quoted ?? rest)));
      [quoted, at] = [undefined, end + this.#delimiter.length];
    }
    rows.push(row);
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
