import type { DuckDBDataChunk } from "@duckdb/node-api";
import { isNull, validityOf, vectorOf } from "./chunks.ts";

const SLOT_BITS = 10;
/** A slot holds a string's four words, its code, and the pass that wrote it. */
const SLOT_INTS = 6;
const slots = new Int32Array(SLOT_INTS << SLOT_BITS);
let pass = 0;

/**
 * Numbers the distinct values of a text column, in the order met.
 *
 * DuckDB holds a string in 16 bytes: the text itself if it is short, else a pointer, which Parquet's dictionary pages
 * share between equal values. Within one chunk, equal bytes are therefore equal text, and a small cache keyed on them
 * spares most rows from being decoded.
 */
export class Dictionary {
  /** The values, by code. */
  readonly texts: string[];
  readonly #codes: Map<string, number>;
  readonly #remembered: number;

  /** After `remembered` values it starts afresh, so that a value may get a second code. */
  constructor({ known = [], remembered = Infinity }: { known?: string[]; remembered?: number } = {}) {
    this.texts = [...known];
    this.#codes = new Map(known.map((text, code) => [text, code]));
    this.#remembered = remembered;
  }

  /** Writes the code of each of the chunk's `rows` into `out` at the same place, and NaN for null. */
  encode(chunk: DuckDBDataChunk, column: number, rows: Int32Array, out: Float64Array): void {
    const words = vectorOf(chunk, column, Int32Array, 4);
    const validity = validityOf(chunk, column);
    const stamp = (pass = (pass + 1) | 0 || 1);
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      if (isNull(validity, row)) {
        out[row] = NaN;
        continue;
      }
      const a = words[4 * row];
      const b = words[4 * row + 1];
      const c = words[4 * row + 2];
      const d = words[4 * row + 3];
      const hash = Math.imul(Math.imul(Math.imul(a ^ b, 0x85ebca6b) ^ c, 0xc2b2ae35) ^ d, 0x9e3779b1);
      const at = (hash >>> (32 - SLOT_BITS)) * SLOT_INTS;
      const hit = slots[at] === a && slots[at + 1] === b && slots[at + 2] === c && slots[at + 3] === d;
      if (!hit || slots[at + 5] !== stamp) {
        slots[at] = a;
        slots[at + 1] = b;
        slots[at + 2] = c;
        slots[at + 3] = d;
        slots[at + 4] = this.#codeOf(chunk.getColumnVector(column).getItem(row) as string);
        slots[at + 5] = stamp;
      }
      out[row] = slots[at + 4];
    }
  }

  #codeOf(text: string): number {
    const code = this.#codes.get(text);
    if (code !== undefined) return code;
    if (this.#codes.size >= this.#remembered) this.#codes.clear();
    this.#codes.set(text, this.texts.length);
    return this.texts.push(text) - 1;
  }
}
