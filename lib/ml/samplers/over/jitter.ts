import { sharedDoubles } from "../../arrays.ts";
import { type Chunks, chunkCount, createChunks, takeChunks } from "../../parallel/chunks.ts";
import type { Threads } from "../../parallel/threads.ts";
import { deriveSeed, type Random, seededRandom } from "../../random.ts";
import { type Rows, rowReader } from "../../table/rows.ts";

/** Each chunk has a random stream of its own, so this is part of what a seed gives. */
const CHUNK_CELLS = 2 ** 17;

interface Jitter {
  rows: Rows;
  parents: Int32Array;
  columns: Int32Array;
  /** The standard deviation of the noise in each of `columns`. */
  spreads: Float64Array;
  seed: number;
}

/** The parents' values in the given columns plus Gaussian noise, row-major. A gap stays a gap. */
export async function jitter(task: Jitter, threads: Threads): Promise<Float64Array> {
  const { parents, columns } = task;
  const values = sharedDoubles(parents.length * columns.length);
  const chunks = createChunks(parents.length, Math.ceil(CHUNK_CELLS / columns.length));
  await threads.run(
    { moduleUrl: import.meta.url, work: jitterChunks },
    { ...task, chunks, values },
    chunkCount(chunks),
  );
  return values;
}

export function jitterChunks(task: Jitter & { chunks: Chunks; values: Float64Array }): void {
  const { rows, parents, columns, spreads, seed, chunks, values } = task;
  const read = rowReader(rows);
  const row = new Float64Array(rows.encoding.length);
  const width = columns.length;
  for (const [from, to] of takeChunks(chunks)) {
    fillGaussian(values.subarray(from * width, to * width), seededRandom(deriveSeed(seed, from)));
    for (let i = from; i < to; i++) {
      if (i === from || parents[i] !== parents[i - 1]) read(parents[i], row);
      for (let c = 0, at = i * width; c < width; c++, at++) values[at] = row[columns[c]] + spreads[c] * values[at];
    }
  }
}

/** Marsaglia's polar method. One 53-bit draw gives both coordinates, at 26 bits or more each. */
function fillGaussian(out: Float64Array, random: Random): void {
  for (let filled = 0; filled < out.length; ) {
    const draw = random() * 2 ** 26;
    const whole = Math.floor(draw);
    const x = (whole + 0.5) / 2 ** 25 - 1;
    const y = 2 * (draw - whole) - 1;
    const square = x * x + y * y;
    if (square >= 1) continue;
    const factor = Math.sqrt((-2 * Math.log(square)) / square);
    out[filled++] = x * factor;
    if (filled < out.length) out[filled++] = y * factor;
  }
}
