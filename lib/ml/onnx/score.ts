import type { InferenceSession } from "onnxruntime-node";
import { sharedFloats } from "../arrays.ts";
import { type Chunks, chunkCount, createChunks, takeChunks } from "../parallel/chunks.ts";
import type { Threads } from "../parallel/threads.ts";
import { rowEncoder } from "../table/encode.ts";
import { encodedWidth } from "../table/encoding.ts";
import { type Rows, rowCount } from "../table/rows.ts";
import { createSession, onnxRuntime } from "./runtime.ts";

const BATCH_ROWS = 512;
const BATCH_CELLS = 2 ** 20;
/** A further thread has to load the graph, which fewer batches do not repay. */
const BATCHES_PER_THREAD = 16;

interface Scoring {
  onnx: Uint8Array;
  rows: Rows;
  batches: Chunks;
  scores: Float32Array;
}

/**
 * Runs a fitted learner: one score for each row and class, row-major. The graph gives a score for each class of the
 * rows' table. Batches are cut by the data's shape alone, so the number of threads changes no score.
 */
export async function scoreRows(onnx: Uint8Array, rows: Rows, threads: Threads): Promise<Float32Array> {
  const batchRows = Math.max(1, Math.min(BATCH_ROWS, Math.floor(BATCH_CELLS / encodedWidth(rows.encoding))));
  const batches = createChunks(rowCount(rows), batchRows);
  const scores = sharedFloats(rowCount(rows) * rows.table.classes.names.length);
  const mostThreads = Math.floor(chunkCount(batches) / BATCHES_PER_THREAD);
  await threads.run({ moduleUrl: import.meta.url, work: scoreBatches }, { onnx, rows, batches, scores }, mostThreads);
  return scores;
}

export async function scoreBatches({ onnx, rows, batches, scores }: Scoring): Promise<void> {
  const { Tensor } = onnxRuntime();
  const encode = rowEncoder(rows);
  const width = encodedWidth(rows.encoding);
  const classCount = rows.table.classes.names.length;
  const cells = new Float32Array(Math.min(batches.size, batches.total) * width);
  let session: InferenceSession | undefined;
  try {
    for (const [from, to] of takeChunks(batches)) {
      session ??= await createSession(onnx);
      for (let position = from; position < to; position++) encode(position, cells, (position - from) * width);
      const inputs = new Tensor("float32", cells.subarray(0, (to - from) * width), [to - from, width]);
      const { data, dims } = (await session.run({ inputs })).scores;
      if (dims[1] !== classCount) throw new Error(`The graph scores ${dims[1]} classes, not ${classCount}.`);
      scores.set(data as Float32Array, from * classCount);
    }
  } finally {
    await session?.release();
  }
}
