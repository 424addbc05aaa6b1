import type { ColumnValues, NumberArray } from "../stored/append.ts";
import { readRuns } from "./bytes.ts";
import { type Cells, damaged, type Source } from "./variable.ts";

/** How a file stores one cell. */
export interface CellType {
  bytes: number;
  /** May overwrite its input, which is aligned for any type. */
  decode(bytes: Buffer): ColumnValues;
}

export interface NumberKind {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): NumberArray;
  BYTES_PER_ELEMENT: number;
}

export interface NumberType extends CellType {
  decode(bytes: Buffer): NumberArray;
}

export function numberType(Kind: NumberKind, littleEndian: boolean): NumberType {
  const size = Kind.BYTES_PER_ELEMENT;
  const decode = (bytes: Buffer): NumberArray => {
    if (!littleEndian && size > 1) bytes[size === 2 ? "swap16" : size === 4 ? "swap32" : "swap64"]();
    return new Kind(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length / size);
  };
  return { bytes: size, decode };
}

/** Cells that lie end to end in a file, from `start` on. */
export function fileCells(path: string, start: number, type: CellType): Cells {
  let buffer = Buffer.alloc(0);
  return ({ first, length, stride, count }) => {
    const runs = { first: start + first * type.bytes, length: length * type.bytes, stride: stride * type.bytes, count };
    if (buffer.length < runs.length * count) buffer = Buffer.allocUnsafeSlow(runs.length * count);
    const bytes = readRuns(path, runs, buffer);
    if (bytes.length < runs.length * count) throw new Error("An array's file is shorter than it was.");
    return type.decode(bytes);
  };
}

export function textCells(texts: (string | null)[]): Cells {
  return ({ first, length, stride, count }) =>
    Array.from({ length: length * count }, (_, i) => texts[first + Math.floor(i / length) * stride + (i % length)]);
}

/** A matrix in compressed sparse columns: column j has the entries from `starts[j]` up to `starts[j + 1]`. */
export interface SparseMatrix {
  shape: number[];
  starts: NumberArray;
  rows: NumberArray;
  values: NumberArray;
}

/** Only the runs that are asked for are ever made dense. */
export function sparseCells(source: Source, matrix: SparseMatrix): Cells {
  const [height, width] = matrix.shape;
  const [starts, rows, values] = [matrix.starts, matrix.rows, matrix.values].map(toDoubles);
  const entries = starts[width];
  const isSound =
    starts.length === width + 1 &&
    starts.every((start, j) => Number.isInteger(start) && start >= (j === 0 ? 0 : starts[j - 1])) &&
    entries <= Math.min(rows.length, values.length) &&
    rows.subarray(0, entries).every((row) => Number.isInteger(row) && row >= 0 && row < height);
  if (!isSound) throw damaged(source, "a sparse matrix has entries outside it");

  return ({ first, length, stride, count }) => {
    const cells = new Float64Array(length * count);
    for (let run = 0; run < count; run++) {
      const from = first + run * stride;
      for (let column = Math.floor(from / height); column * height < from + length; column++) {
        for (let entry = starts[column]; entry < starts[column + 1]; entry++) {
          const place = column * height + rows[entry] - from;
          if (place >= 0 && place < length) cells[run * length + place] = values[entry];
        }
      }
    }
    return cells;
  };
}

function toDoubles(numbers: NumberArray): Float64Array {
  if (numbers instanceof Float64Array) return numbers;
  const doubles = new Float64Array(numbers.length);
  for (let i = 0; i < numbers.length; i++) doubles[i] = Number(numbers[i]);
  return doubles;
}
