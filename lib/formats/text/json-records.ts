import { Problem } from "../../problem.ts";
import { type Job, overLimit, quote } from "../job.ts";
import { LONGEST_RECORD_CHARS, readText, recordTooLong, type TextFile } from "./lines.ts";

export interface JsonRecord {
  line: number;
  value: Record<string, unknown>;
}

/** Strings, and outside them what `JSON.parse` would round or refuse: long integers, and Python's NaN and Infinity. */
const FRAGILE = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])|NaN|-?Infinity/g;

/** An object lists keys such as "2023" first, whatever their place. A mark in front keeps them in the file's order. */
const BEFORE_INTEGER_KEY = /[{,]\s*"(?=\d+"\s*:)/g;

/** A key of a record, as the file spells it. */
export const keyName = (key: string): string => (key[0] === "\0" ? key.slice(1) : key);

function parse(text: string, line: number): JsonRecord {
  try {
    const safe = /[:,[]\s*(-?\d{16}|NaN|-?Infinity)/.test(text)
      ? text.replace(FRAGILE, (found) => (found[0] === '"' ? found : found === "NaN" ? "null" : `"${found}"`))
      : text;
    return { line, value: JSON.parse(safe.replace(BEFORE_INTEGER_KEY, "$&\\u0000")) };
  } catch {
    throw new Problem("UNREADABLE_FILE", `The record that begins in line ${line} is not valid JSON: ${quote(text)}.`);
  }
}

/** Cuts text into its outermost objects, whether they follow one another or lie in a list, for `JSON.parse`. */
class RecordCutter {
  readonly #job: Job;
  #line = 1;
  #recordLine = 1;
  #depth = 0;
  #inList = false;
  #inString = false;
  #escaped = false;
  #afterReturn = false;
  #unfinished = "";

  constructor(job: Job) {
    this.#job = job;
  }

  cut(text: string): JsonRecord[] {
    const { limits, options } = this.#job;
    const records: JsonRecord[] = [];
    let start = 0;
    for (let i = 0; i < text.length; i++) {
      const char = text[i];
      if (this.#inString) {
        this.#inString = this.#escaped || char !== '"';
        this.#escaped = !this.#escaped && char === "\\";
        continue;
      }
      if (char === "\r" || (char === "\n" && !this.#afterReturn)) this.#line++;
      this.#afterReturn = char === "\r";
      if (this.#depth === 0) {
        if (this.#line <= (options.skipRows ?? 0)) continue;
        if (char === "{") [start, this.#recordLine, this.#depth] = [i, this.#line, 1];
        else this.#passBetweenRecords(text, i);
      } else if (char === '"') this.#inString = true;
      else if (char === "{" || char === "[") {
        if (++this.#depth > limits.nesting) throw overLimit(`Line ${this.#line} nests deeper`, "nesting", limits);
      } else if ((char === "}" || char === "]") && --this.#depth === 0) {
        records.push(parse(this.#unfinished + text.slice(start, i + 1), this.#recordLine));
        this.#unfinished = "";
      }
    }
    if (this.#depth > 0) this.#unfinished += text.slice(start);
    if (this.#unfinished.length > LONGEST_RECORD_CHARS) throw recordTooLong(`The record in line ${this.#recordLine}`);
    return records;
  }

  #passBetweenRecords(text: string, i: number): void {
    if (text[i] === (this.#inList ? "]" : "[")) this.#inList = !this.#inList;
    else if (text[i] !== "," && text[i].trim() !== "") {
      const detail =
        `Line ${this.#line} has ${quote(text.slice(i, i + 20).split("\n")[0])} where a record belongs. ` +
        'Send objects such as {"x": 1, "label": "a"}, one a line or in one list.';
      throw new Problem("UNREADABLE_FILE", detail);
    }
  }

  end(): void {
    if (this.#depth === 0 && !this.#inList) return;
    const what = this.#depth > 0 ? `record that begins in line ${this.#recordLine}` : "list of records";
    throw new Problem("UNREADABLE_FILE", `The ${what} is never closed. The file may be cut short.`);
  }
}

export async function* readRecords(file: TextFile, job: Job): AsyncGenerator<JsonRecord[]> {
  const cutter = new RecordCutter(job);
  for await (const text of readText(file)) yield cutter.cut(text);
  cutter.end();
}
