import { DAY_MS, type DateOrder, dateOrders, readDate } from "./dates.ts";
import type { MissingValues } from "./missing.ts";
import { type DecimalMark, PLAIN_NUMBER, readNumber } from "./numbers.ts";
import { type Cell, cellText } from "./source.ts";

/** The first cell of some kind, for a message. */
export interface Example {
  line: number;
  text: string;
}

/** Enough to tell a few stray words from a column of words. */
export const DISTINCT_WORDS_KEPT = 4;
const COMMA_NUMBER = /^-?\d+,\d+$/;
const ZERO_OR_PERCENT = /^[+-]?0([.,]0*)?$|%/;

const earlier = (a?: Example, b?: Example): Example | undefined => (a && b && b.line < a.line ? b : (a ?? b));

/**
 * What kinds of cell one column holds, in constant memory. The CSV kernel shows it only the first bare number of each
 * shape, so a rule that tells bare numbers apart in a new way needs a new bit in that shape.
 */
export class Survey {
  readonly counts = { number: 0, date: 0, word: 0 };
  readonly first: Partial<Record<"number" | "date" | "word", Example>> = {};
  readonly someWords = new Set<string>();
  /** Words such as "12 kg". */
  quantities = 0;
  hasFraction = false;
  hasClock = false;
  allDigits = true;
  /** Digits that a number would not keep: a leading zero, or too many. */
  code?: Example;
  readonly units = new Map<string, Example>();
  /** A number other than 0 that has no percent sign. */
  notPercent?: Example;
  /** For each way to read the column, a cell that rules it out. */
  readonly against: Partial<Record<DecimalMark | DateOrder, Example>> = {};
  /** Cells that can be read in more ways than one. */
  ambiguousNumber?: Example;
  ambiguousDate?: Example;
  readonly #missing: MissingValues;
  #times = 1;

  constructor(missing: MissingValues) {
    this.#missing = missing;
  }

  /** Cells come in the order of their lines. `times` counts the cell's later copies too. */
  add(cell: Cell, line: number, times = 1): void {
    if (cell === null) return;
    this.#times = times;
    if (typeof cell === "string") return this.#addText(cell, line);
    this.#count(typeof cell === "number" ? "number" : "date", cell, line);
    if (typeof cell === "number") this.hasFraction ||= cell % 1 !== 0;
    else this.hasClock ||= cell.getTime() % DAY_MS !== 0;
  }

  /** Takes in the survey of other rows, which may be a copy from another thread. */
  merge(other: Survey): void {
    for (const kind of ["number", "date", "word"] as const) {
      this.counts[kind] += other.counts[kind];
      this.first[kind] = earlier(this.first[kind], other.first[kind]);
    }
    for (const way of [".", ",", ...dateOrders] as const)
      this.against[way] = earlier(this.against[way], other.against[way]);
    for (const key of ["code", "notPercent", "ambiguousNumber", "ambiguousDate"] as const)
      this[key] = earlier(this[key], other[key]);
    for (const word of other.someWords) this.someWords.add(word);
    const units = [...this.units, ...other.units].sort(([, a], [, b]) => a.line - b.line);
    this.units.clear();
    for (const [unit, example] of units) if (!this.units.has(unit)) this.units.set(unit, example);
    this.quantities += other.quantities;
    this.hasFraction ||= other.hasFraction;
    this.hasClock ||= other.hasClock;
    this.allDigits &&= other.allDigits;
  }

  #count(kind: keyof Survey["counts"], cell: Cell, line: number): void {
    this.first[kind] ??= { line, text: cellText(cell) };
    this.counts[kind] += this.#times;
    if (kind === "number" && !this.notPercent && !ZERO_OR_PERCENT.test(cellText(cell))) {
      this.notPercent = { line, text: cellText(cell) };
    }
  }

  #addText(text: string, line: number): void {
    if (this.#missing.inNumbers.has(text)) return;
    if (this.counts.word > 0 && this.someWords.has(text)) return this.#addWord(text, line);
    // Once the decimal mark is known, a bare number with that mark has nothing more to tell.
    const known = this.against[","] ? PLAIN_NUMBER : this.against["."] && COMMA_NUMBER;
    if (this.hasFraction && known?.test(text)) return this.#count("number", text, line);
    if (/^\d+$/.test(text)) return this.#addDigits(text, line);
    if (!this.#addNumber(text, line) && !this.#addDate(text, line)) this.#addWord(text, line);
  }

  #addDigits(text: string, line: number): void {
    this.#count("number", text, line);
    const isCode = text[0] === "0" ? text.length > 1 : text.length > 15 && !Number.isSafeInteger(Number(text));
    if (isCode) this.code ??= { line, text };
  }

  #addNumber(text: string, line: number): boolean {
    const readings = readNumber(text);
    if (!readings) return false;
    this.#count("number", text, line);
    if (/^-\d{16,}$/.test(text) && !Number.isSafeInteger(readings["."])) this.code ??= { line, text };
    else if (!/^-\d+$/.test(text)) this.allDigits = false;
    this.hasFraction ||= Math.abs(readings["."] % 1) > 0 || Math.abs(readings[","] % 1) > 0;
    if (readings.unit && !this.units.has(readings.unit)) this.units.set(readings.unit, { line, text });
    if (Number.isNaN(readings["."])) this.against["."] ??= { line, text };
    else if (Number.isNaN(readings[","])) this.against[","] ??= { line, text };
    else if (readings["."] !== readings[","]) this.ambiguousNumber ??= { line, text };
    return true;
  }

  #addDate(text: string, line: number): boolean {
    const readings = readDate(text);
    if (!readings) return false;
    this.#count("date", text, line);
    let previous: number | undefined;
    for (const order of dateOrders) {
      const ms = readings[order];
      if (Number.isNaN(ms)) this.against[order] ??= { line, text };
      else {
        if (ms !== (previous ?? ms)) this.ambiguousDate ??= { line, text };
        this.hasClock ||= ms % DAY_MS !== 0;
        previous = ms;
      }
    }
    return true;
  }

  #addWord(text: string, line: number): void {
    this.#count("word", text, line);
    if (this.someWords.size < DISTINCT_WORDS_KEPT) this.someWords.add(text);
    if (/^-?\d[\d.,]* ?[\p{L}°/²³]{1,6}$/u.test(text)) this.quantities += this.#times;
  }
}
