import { sharedDoubles } from "../arrays.ts";

const BLOCK_CELLS = 2 ** 24;

/** Row-major numbers in shared blocks of 2^`shift` rows, so that no single buffer has to hold a whole table. */
export interface Matrix {
  rows: number;
  columns: number;
  shift: number;
  blocks: Float64Array[];
}

export function createMatrix(rows: number, columns: number): Matrix {
  const shift = Math.max(0, Math.floor(Math.log2(BLOCK_CELLS / Math.max(1, columns))));
  const blocks: Float64Array[] = [];
  for (let first = 0; first < rows; first += 2 ** shift) {
    blocks.push(sharedDoubles(Math.min(2 ** shift, rows - first) * columns));
  }
  return { rows, columns, shift, blocks };
}

export function blockOf(matrix: Matrix, row: number): Float64Array {
  return matrix.blocks[row >>> matrix.shift];
}

/** Where a row starts in its block. */
export function offsetOf(matrix: Matrix, row: number): number {
  return (row & ((1 << matrix.shift) - 1)) * matrix.columns;
}
