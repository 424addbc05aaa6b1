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

/** Doubles, with NaN for missing, that stand for a number type that holds them all, or for texts by their index. */
export type Coded = { doubles: Float64Array; type: string } | { doubles: Float64Array; texts: string[] };

const numberTypes = (
  [
    [Int8Array, api.TINYINT],
    [Uint8Array, api.UTINYINT],
    [Int16Array, api.SMALLINT],
    [Uint16Array, api.USMALLINT],
    [Int32Array, api.INTEGER],
    [Uint32Array, api.UINTEGER],
    [BigInt64Array, api.BIGINT],
    [BigUint64Array, api.UBIGINT],
    [Float32Array, api.FLOAT],
    [Float64Array, api.DOUBLE],
  ] as const
).map(([Kind, type]) => ({ Kind, type, spare: new Kind(CHUNK_ROWS) as NumberArray }));
const typesByName = new Map(numberTypes.map((entry) => [entry.type.toString(), entry]));

export function typeOf(values: ColumnValues | Coded): api.DuckDBType {
  if (Array.isArray(values) || "texts" in values) return api.VARCHAR;
  return ("type" in values ? typesByName.get(values.type) : numberTypes.find(({ Kind }) => values instanceof Kind))!
    .type;
}

const validity = new Uint8Array(CHUNK_ROWS / 8);

/** Copies `count` rows from `first` on into an empty chunk of the columns' types. */
export function writeChunk(
  chunk: api.DuckDBDataChunk,
  columns: (ColumnValues | Coded)[],
  first: number,
  count: number,
): void {
  chunk.rowCount = count;
  columns.forEach((values, j) => {
    const vector = duckdb.data_chunk_get_vector(chunk.chunk, j);
    validity.fill(255);
    const nulls = writeVector(vector, values, first, count);
    if (nulls === 0) return;
    duckdb.vector_ensure_validity_writable(vector);
    duckdb.copy_data_to_vector_validity(vector, 0, validity.buffer, 0, Math.ceil(count / 64) * 8);
  });
}

/** Returns how many rows it marked as null. */
function writeVector(vector: duckdb.Vector, values: ColumnValues | Coded, first: number, count: number): number {
  if (Array.isArray(values)) return writeTexts(vector, values, first, count);
  if (!("doubles" in values)) return writeNumbers(vector, values.subarray(first, first + count));
  const doubles = values.doubles.subarray(first, first + count);
  if ("texts" in values) return writeCodedText(vector, doubles, values.texts);
  return writeNumbers(vector, narrowed(doubles, typesByName.get(values.type)!.spare), doubles);
}

function narrowed(doubles: Float64Array, spare: NumberArray): NumberArray {
  if (spare instanceof Float64Array) return doubles;
  if (spare instanceof BigInt64Array || spare instanceof BigUint64Array) {
    const words = new Int32Array(spare.buffer);
    for (let i = 0; i < doubles.length; i++) {
      words[2 * i] = doubles[i];
      words[2 * i + 1] = Math.floor(doubles[i] / 2 ** 32);
    }
  } else spare.set(doubles);
  return spare.subarray(0, doubles.length);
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

function writeNumbers(vector: duckdb.Vector, numbers: NumberArray, source = numbers): number {
  // The binding takes no shared memory.
  const { buffer, byteOffset, byteLength } = numbers.buffer instanceof ArrayBuffer ? numbers : numbers.slice();
  duckdb.copy_data_to_vector(vector, 0, buffer as ArrayBuffer, byteOffset, byteLength);
  if (!(source instanceof Float64Array || source instanceof Float32Array)) return 0;
  let nulls = 0;
  for (let i = 0; i < numbers.length; i++) {
    if (!Number.isNaN(source[i])) continue;
    markNull(i);
    nulls++;
  }
  return nulls;
}
