import * as api from "@duckdb/node-api";
import duckdb from "@duckdb/node-bindings";
import { CHUNK_ROWS } from "./chunks.ts";

export type NumberArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** Some rows of one column. NaN and null are missing. */
export type ColumnValues = NumberArray | (string | null)[];

/** Text as indices into a list, with NaN for missing. */
export interface CodedText {
  codes: Float64Array;
  texts: string[];
}

const types: Record<string, api.DuckDBType> = {
  Int8Array: api.TINYINT,
  Uint8Array: api.UTINYINT,
  Int16Array: api.SMALLINT,
  Uint16Array: api.USMALLINT,
  Int32Array: api.INTEGER,
  Uint32Array: api.UINTEGER,
  BigInt64Array: api.BIGINT,
  BigUint64Array: api.UBIGINT,
  Float32Array: api.FLOAT,
  Float64Array: api.DOUBLE,
};

export function typeOf(values: ColumnValues | CodedText): api.DuckDBType {
  return Array.isArray(values) || "codes" in values ? api.VARCHAR : types[values[Symbol.toStringTag]];
}

const validity = new Uint8Array(CHUNK_ROWS / 8);

/** Copies `count` rows from `first` on into an empty chunk of the columns' types. */
export function writeChunk(
  chunk: api.DuckDBDataChunk,
  columns: (ColumnValues | CodedText)[],
  first: number,
  count: number,
): void {
  chunk.rowCount = count;
  columns.forEach((values, j) => {
    const vector = duckdb.data_chunk_get_vector(chunk.chunk, j);
    validity.fill(255);
    const nulls = Array.isArray(values)
      ? writeTexts(vector, values, first, count)
      : "codes" in values
        ? writeCodedText(vector, values.codes.subarray(first, first + count), values.texts)
        : writeNumbers(vector, values.subarray(first, first + count));
    if (nulls === 0) return;
    duckdb.vector_ensure_validity_writable(vector);
    duckdb.copy_data_to_vector_validity(vector, 0, validity.buffer, 0, Math.ceil(count / 64) * 8);
  });
}

function markNull(row: number): void {
  validity[row >> 3] &= ~(1 << (row & 7));
}

function writeTexts(vector: duckdb.Vector, texts: (string | null)[], first: number, count: number): number {
  let nulls = 0;
  for (let i = 0; i < count; i++) {
    const text = texts[first + i];
    if (text === null) {
      markNull(i);
      nulls++;
    } else duckdb.vector_assign_string_element(vector, i, text);
  }
  return nulls;
}

const STRING_WORDS = 4;
const SLOTS = 1024;
const rowInSlot = new Int32Array(SLOTS);
const originals = new Int32Array(CHUNK_ROWS);

/** Hands DuckDB a text once. Its later rows in the chunk get a copy of the 16 bytes that stand for it. */
function writeCodedText(vector: duckdb.Vector, codes: Float64Array, texts: string[]): number {
  let nulls = 0;
  rowInSlot.fill(-1);
  for (let i = 0; i < codes.length; i++) {
    const code = codes[i];
    const earlier = rowInSlot[code & (SLOTS - 1)];
    originals[i] = i;
    if (Number.isNaN(code)) {
      markNull(i);
      nulls++;
    } else if (earlier >= 0 && codes[earlier] === code) originals[i] = earlier;
    else {
      rowInSlot[code & (SLOTS - 1)] = i;
      duckdb.vector_assign_string_element(vector, i, texts[code]);
    }
  }
  const bytes = duckdb.vector_get_data(vector, 4 * STRING_WORDS * codes.length);
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, STRING_WORDS * codes.length).slice();
  for (let i = 0; i < codes.length; i++) {
    for (let k = 0; k < STRING_WORDS; k++) words[STRING_WORDS * i + k] = words[STRING_WORDS * originals[i] + k];
  }
  duckdb.copy_data_to_vector(vector, 0, words.buffer, 0, words.byteLength);
  return nulls;
}

function writeNumbers(vector: duckdb.Vector, numbers: NumberArray): number {
  // The binding takes no shared memory.
  const { buffer, byteOffset, byteLength } = numbers.buffer instanceof ArrayBuffer ? numbers : numbers.slice();
  duckdb.copy_data_to_vector(vector, 0, buffer as ArrayBuffer, byteOffset, byteLength);
  if (!(numbers instanceof Float64Array || numbers instanceof Float32Array)) return 0;
  let nulls = 0;
  for (let i = 0; i < numbers.length; i++) {
    if (!Number.isNaN(numbers[i])) continue;
    markNull(i);
    nulls++;
  }
  return nulls;
}
