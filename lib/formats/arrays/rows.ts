import type { ColumnValues } from "../stored/append.ts";
import { columnCount, type Layout } from "./layout.ts";
import { type Cells, cellCount, checkMemory, type Source, type Variable } from "./variable.ts";

/** A slab is as small as it can be while its reads stay long, and never above the largest. */
const SMALLEST_SLAB_BYTES = 2 ** 22;
const LARGEST_SLAB_BYTES = 2 ** 28;
const LONG_READ_BYTES = 2 ** 16;

/** The cells at some consecutive places along the first row axis, in the file's own order. */
interface Slab {
  cells: ColumnValues;
  rows: number;
  /** Cells between neighbours along the first row axis, along the second, and along the columns. */
  steps: [number, number, number];
}

/**
 * Hands out an array's rows in row-major order, as columns, whatever the order of its memory. It holds one slab at a
 * time, so the array may be larger than memory.
 */
export class RowCursor {
  readonly rows: number;
  readonly #width: number;
  /** Rows for each place along the first row axis: a cube's width, or 1. */
  readonly #lineRows: number;
  readonly #slabs: Iterator<Slab>;
  #slab?: Slab;
  #taken = 0;
  #columns?: ColumnValues[];

  constructor(source: Source, variable: Variable, cells: Cells, layout: Layout) {
    const shape = variable.shape.length === 0 ? [1] : variable.shape;
    this.#width = columnCount(shape, layout);
    this.#lineRows = shape[layout.rowAxes[1]] ?? 1;
    this.rows = shape[layout.rowAxes[0]] * this.#lineRows;
    this.#slabs = slabsOf(source, { ...variable, shape }, cells, layout);
  }

  /** The next `count` rows, in arrays that the next call overwrites. */
  take(count: number): ColumnValues[] {
    for (let filled = 0; filled < count; ) {
      if (this.#slab === undefined || this.#taken === this.#slab.rows) {
        this.#slab = this.#slabs.next().value as Slab;
        this.#taken = 0;
      }
      const { cells, rows, steps } = this.#slab;
      if (this.#columns?.[0].length !== count) {
        const Kind = cells.constructor as new (length: number) => ColumnValues;
        this.#columns = Array.from({ length: this.#width }, () => new Kind(count));
      }
      const offsets = new Int32Array(Math.min(count - filled, rows - this.#taken));
      for (let i = 0, row = this.#taken; i < offsets.length; i++, row++) {
        offsets[i] = Math.floor(row / this.#lineRows) * steps[0] + (row % this.#lineRows) * steps[1];
      }
      this.#columns.forEach((column, j) => gather(cells, offsets, j * steps[2], column, filled));
      filled += offsets.length;
      this.#taken += offsets.length;
    }
    return this.#columns!;
  }
}

function gather(cells: ColumnValues, offsets: Int32Array, shift: number, column: ColumnValues, first: number): void {
  for (let i = 0; i < offsets.length; i++) column[first + i] = cells[offsets[i] + shift];
}

function* slabsOf(source: Source, variable: Variable, cells: Cells, { rowAxes }: Layout): Generator<Slab> {
  const { shape, columnMajor } = variable;
  const stepOf = (lengths: number[], axis: number): number =>
    axis < 0 ? 0 : cellCount(columnMajor ? lengths.slice(0, axis) : lengths.slice(axis + 1));
  const [lineAxis, secondAxis = -1] = rowAxes;
  const columnAxis = shape.findIndex((length, axis) => length > 1 && !rowAxes.includes(axis));
  const lines = shape[lineAxis];
  const lineStep = stepOf(shape, lineAxis);
  const runCount = cellCount(shape) / (lines * lineStep);

  const lineBytes = variable.unpackedBytes / lines;
  checkMemory(source, "one line of an array", lineBytes);
  const wantedBytes = Math.max(SMALLEST_SLAB_BYTES, runCount * LONG_READ_BYTES);
  const slabBytes = Math.min(wantedBytes, LARGEST_SLAB_BYTES, source.workspace.memoryBytes / 8);
  const slabLines = Math.max(1, Math.floor(slabBytes / lineBytes));

  for (let line = 0; line < lines; line += slabLines) {
    const count = Math.min(slabLines, lines - line);
    const runs =
      count === lines
        ? { first: 0, length: cellCount(shape), stride: 0, count: 1 }
        : { first: line * lineStep, length: count * lineStep, stride: lines * lineStep, count: runCount };
    const lengths = shape.with(lineAxis, count);
    const steps: Slab["steps"] = [lineStep, stepOf(lengths, secondAxis), stepOf(lengths, columnAxis)];
    yield { cells: cells(runs), rows: count * (shape[secondAxis] ?? 1), steps };
  }
}
