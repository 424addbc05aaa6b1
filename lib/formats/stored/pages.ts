// Parquet's pages, uncompressed. hyparquet-writer encodes values one at a time, so it writes only the headers.
import { ByteWriter, type SchemaElement } from "hyparquet-writer";
import { writePageHeader } from "hyparquet-writer/src/datapage.js";

/** By DuckDB's names. A DATE counts days, and a TIMESTAMP microseconds, since 1970. */
export const storedTypes = {
  VARCHAR: { type: "BYTE_ARRAY", converted_type: "UTF8" },
  DOUBLE: { type: "DOUBLE" },
  FLOAT: { type: "FLOAT" },
  DATE: { type: "INT32", converted_type: "DATE" },
  TIMESTAMP: {
    type: "INT64",
    logical_type: { type: "TIMESTAMP", isAdjustedToUTC: false, unit: "MICROS" },
  },
  TINYINT: { type: "INT32", converted_type: "INT_8" },
  SMALLINT: { type: "INT32", converted_type: "INT_16" },
  INTEGER: { type: "INT32" },
  BIGINT: { type: "INT64" },
  UTINYINT: { type: "INT32", converted_type: "UINT_8" },
  USMALLINT: { type: "INT32", converted_type: "UINT_16" },
  UINTEGER: { type: "INT32", converted_type: "UINT_32" },
  UBIGINT: { type: "INT64", converted_type: "UINT_64" },
} satisfies Record<string, Omit<SchemaElement, "name">>;

export type StoredType = keyof typeof storedTypes;

/** One column of a row group. Encoding it overwrites `values`. */
export interface Chunk {
  type: StoredType;
  /** Whatever is not finite is null. Text is an index into `texts`. */
  values: Float64Array;
  texts?: string[];
  /** The 64-bit integer of a row, where a double cannot hold it. */
  exact?: (value: number, row: number) => bigint;
}

export interface Pages {
  parts: Uint8Array[];
  /** 0 where there is no dictionary. */
  dictionaryBytes: number;
  nulls: number;
}

const bytesOf = (view: ArrayBufferView): Uint8Array => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

export const lengthOf = (parts: Uint8Array[]): number => parts.reduce((sum, part) => sum + part.length, 0);

function written(write: (writer: ByteWriter) => void): Uint8Array {
  const writer = new ByteWriter(64);
  write(writer);
  return writer.getBytes();
}

/** Moves the values that are not null to the front, and gives Parquet's definition levels. */
function dropNulls(values: Float64Array): { count: number; levels: Uint8Array[] } {
  let count = 0;
  while (count < values.length && Number.isFinite(values[count])) count++;
  if (count === values.length) {
    return { count, levels: [written((writer) => writer.appendVarInt(2 * count)), Uint8Array.of(1)] };
  }
  const bits = new Uint8Array(Math.ceil(values.length / 8)).fill(255);
  for (let i = count; i < values.length; i++) {
    if (Number.isFinite(values[i])) values[count++] = values[i];
    else bits[i >> 3] ^= 1 << (i & 7);
  }
  return { count, levels: [written((writer) => writer.appendVarInt(2 * bits.length + 1)), bits] };
}

function exactIntegers({ values, exact }: Chunk): BigInt64Array {
  const integers = new BigInt64Array(values.length);
  let count = 0;
  for (let i = 0; i < values.length; i++) if (Number.isFinite(values[i])) integers[count++] = exact!(values[i], i);
  return integers.subarray(0, count);
}

function plainNumbers(type: StoredType, values: Float64Array): ArrayBufferView {
  const physical = storedTypes[type].type;
  if (physical === "DOUBLE") return values;
  if (physical === "FLOAT") return new Float32Array(values);
  const step = physical === "INT32" ? 1 : 2;
  const words = new Int32Array(values.length * step);
  for (let i = 0; i < values.length; i++) {
    const whole = Math.round(values[i]);
    words[step * i] = whole;
    if (step === 2) words[2 * i + 1] = Math.floor(whole / 2 ** 32);
  }
  return words;
}

/** One bit-packed run, which at a width of whole bytes is an array of integers. */
function packedCodes(codes: Float64Array, textCount: number): Uint8Array[] {
  const Codes = textCount <= 2 ** 8 ? Uint8Array : textCount <= 2 ** 16 ? Uint16Array : Uint32Array;
  const groups = Math.ceil(codes.length / 8);
  const packed = new Codes(8 * groups);
  packed.set(codes);
  const header = written((writer) => writer.appendVarInt(2 * groups + 1));
  return [Uint8Array.of(8 * Codes.BYTES_PER_ELEMENT), header, bytesOf(packed)];
}

function dictionaryPage(texts: string[]): Uint8Array[] {
  const bytes = Buffer.allocUnsafe(texts.reduce((sum, text) => sum + 4 + 3 * text.length, 0));
  let size = 0;
  for (const text of texts) {
    const length = bytes.write(text, size + 4);
    size = bytes.writeUInt32LE(length, size) + length;
  }
  const header = written((writer) =>
    writePageHeader(writer, {
      type: "DICTIONARY_PAGE",
      uncompressed_page_size: size,
      compressed_page_size: size,
      dictionary_page_header: { num_values: texts.length, encoding: "PLAIN" },
    }),
  );
  return [header, bytes.subarray(0, size)];
}

/** One data page, after a dictionary page if the chunk holds text. Doubles are not copied. */
export function encodeChunk(chunk: Chunk): Pages {
  const { type, values, texts = [] } = chunk;
  const integers = chunk.exact && exactIntegers(chunk);
  const { count, levels } = dropNulls(values);
  const present = values.subarray(0, count);
  const dictionary = type === "VARCHAR" && count > 0 ? dictionaryPage(texts) : [];
  const isCoded = dictionary.length > 0;
  const data = isCoded ? packedCodes(present, texts.length) : [bytesOf(integers ?? plainNumbers(type, present))];
  const body = [bytesOf(Uint32Array.of(lengthOf(levels))), ...levels, ...data];
  const header = written((writer) =>
    writePageHeader(writer, {
      type: "DATA_PAGE",
      uncompressed_page_size: lengthOf(body),
      compressed_page_size: lengthOf(body),
      data_page_header: {
        num_values: values.length,
        encoding: isCoded ? "RLE_DICTIONARY" : "PLAIN",
        definition_level_encoding: "RLE",
        repetition_level_encoding: "RLE",
      },
    }),
  );
  const parts = [...dictionary, header, ...body].filter((part) => part.length > 0);
  return { parts, dictionaryBytes: lengthOf(dictionary), nulls: values.length - count };
}
