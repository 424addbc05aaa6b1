import { sharedFloats } from "../arrays.ts";
import { type Chunks, chunkCount, createChunks, takeChunks } from "../parallel/chunks.ts";
import type { Threads } from "../parallel/threads.ts";
import { rowEncoder } from "../table/encode.ts";
import { encodedWidth } from "../table/encoding.ts";
import { type Rows, rowCount } from "../table/rows.ts";
import { LINE_FLOATS } from "./workspace.ts";

/** 1 GiB of floats. */
const MOST_STORED_CELLS = 2 ** 28;
const CHUNK_CELLS = 2 ** 18;
const CHUNKS_PER_THREAD = 4;
/** What is prefetched must stay in the second-level cache until it is copied. */
const PREFETCHED_CELLS = 2 ** 16;

/** Rows as a network reads them, epoch after epoch. `source` is either the encoded rows or what to encode them from. */
export interface Examples {
  labels: Int32Array;
  width: number;
  source: Float32Array | Rows;
}

/** Writes the inputs of the rows at `positions[from]` to `positions[to − 1]` into `out`. */
export type BatchReader = (positions: Int32Array, from: number, to: number, out: Float32Array) => void;

/** Encodes the rows once if they fit in `mostCells`. Otherwise each batch is built from the recipe. */
export async function examplesOf(rows: Rows, threads: Threads, mostCells = MOST_STORED_CELLS): Promise<Examples> {
  const { labels } = rows.recipe;
  const width = encodedWidth(rows.encoding);
  if (rowCount(rows) * width > mostCells) return { labels, width, source: rows };
  const cells = sharedFloats(rowCount(rows) * width);
  const chunks = createChunks(rowCount(rows), Math.ceil(CHUNK_CELLS / width));
  const mostThreads = Math.floor(chunkCount(chunks) / CHUNKS_PER_THREAD);
  await threads.run({ moduleUrl: import.meta.url, work: encodeChunks }, { rows, chunks, cells }, mostThreads);
  return { labels, width, source: cells };
}

export function encodeChunks({ rows, chunks, cells }: { rows: Rows; chunks: Chunks; cells: Float32Array }): void {
  const encode = rowEncoder(rows);
  const width = encodedWidth(rows.encoding);
  for (const [from, to] of takeChunks(chunks)) {
    for (let position = from; position < to; position++) encode(position, cells, position * width);
  }
}

export function batchReader({ width, source }: Examples): BatchReader {
  if (source instanceof Float32Array) {
    return (positions, from, to, out) => copyRows(source, width, positions.subarray(from, to), out);
  }
  const encode = rowEncoder(source);
  return (positions, from, to, out) => {
    for (let i = from; i < to; i++) encode(positions[i], out, (i - from) * width);
  };
}

function copyRows(cells: Float32Array, width: number, positions: Int32Array, out: Float32Array): void {
  const blockRows = Math.ceil(PREFETCHED_CELLS / width);
  for (let from = 0; from < positions.length; from += blockRows) {
    const to = Math.min(from + blockRows, positions.length);
    // Storing the sum keeps the compiler from dropping the reads. The first row overwrites it.
    out[from * width] = prefetch(cells, width, positions, from, to);
    for (let i = from; i < to; i++) {
      const start = positions[i] * width;
      out.set(cells.subarray(start, start + width), i * width);
    }
  }
}

/** Reads a cell from each cache line of the rows. In so tight a loop the misses overlap, where copies wait for each. */
function prefetch(cells: Float32Array, width: number, positions: Int32Array, from: number, to: number): number {
  let total = 0;
  for (let line = 0; line < width + LINE_FLOATS - 1; line += LINE_FLOATS) {
    const column = Math.min(line, width - 1);
    for (let i = from; i < to; i++) total += cells[positions[i] * width + column];
  }
  return total;
}
