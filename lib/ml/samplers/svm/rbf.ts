import type { InferenceSession, Tensor } from "onnxruntime-node";
import { sharedFloats } from "../../arrays.ts";
import { Graph } from "../../onnx/graph.ts";
import { createSession, onnxRuntime, runInto } from "../../onnx/runtime.ts";
import { type Chunks, chunkCount, createChunks, takeChunks } from "../../parallel/chunks.ts";
import type { Threads } from "../../parallel/threads.ts";
import { encodedWidth } from "../../table/encoding.ts";
import type { Rows } from "../../table/rows.ts";
import { centredEncoder } from "../centred-encoder.ts";

/** Few enough that their kernel values against a working set stay in the processor's cache. */
const BLOCK_POINTS = 256;
/** A further thread has to load ONNX Runtime, which less work does not repay. */
const PRODUCTS_PER_THREAD = 2 ** 27;

/**
 * Row-major points [x, |x|², 1], with x scaled by √gamma. The product of one with the mirror image [2y, −1, −|y|²] of
 * another is the exponent of their RBF kernel, so whole blocks of the kernel come from one matrix product.
 */
export interface Points {
  width: number;
  values: Float32Array;
}

export function loadPoints(rows: Rows, positions: Int32Array, gamma: number): Points {
  const columns = encodedWidth(rows.encoding);
  const width = columns + 2;
  const values = sharedFloats(positions.length * width);
  const encode = centredEncoder(rows);
  const scale = Math.sqrt(gamma);
  for (let point = 0, first = 0; point < positions.length; point++, first += width) {
    encode(positions[point], values, first);
    let square = 0;
    for (let at = first; at < first + columns; at++) square += (values[at] *= scale) ** 2;
    values[first + columns] = square;
    values[first + columns + 1] = 1;
  }
  return { width, values };
}

/** Writes the kernel between every two of the chosen points into `out`, row-major. */
export async function kernelMatrix(points: Points, chosen: Int32Array, out: Float32Array): Promise<void> {
  const { width, values } = points;
  const count = chosen.length;
  const session = await (sessions.matrix ??= build(false));
  const mirrored = tensor(mirror(points, chosen), width);
  for (let from = 0; from < count; from += BLOCK_POINTS) {
    const part = chosen.subarray(from, from + BLOCK_POINTS);
    const block = new Float32Array(part.length * width);
    part.forEach((point, i) => block.set(values.subarray(point * width, (point + 1) * width), i * width));
    const target = out.subarray(from * count, (from + part.length) * count);
    await runInto(session, { points: tensor(block, part.length), mirrored }, { out: tensor(target, part.length) });
  }
}

interface Subtraction {
  points: Points;
  mirrored: Float32Array;
  weights: Float32Array;
  totals: Float64Array;
  blocks: Chunks;
}

/** Takes off each point's total its kernel with every chosen point, times that one's weight. */
export async function subtractKernelSums(
  points: Points,
  { chosen, weights, totals }: { chosen: Int32Array; weights: Float32Array; totals: Float64Array },
  threads: Threads,
): Promise<void> {
  const blocks = createChunks(totals.length, BLOCK_POINTS);
  const most = Math.min(chunkCount(blocks), Math.floor((points.values.length * chosen.length) / PRODUCTS_PER_THREAD));
  const args = { points, mirrored: mirror(points, chosen), weights, totals, blocks };
  await threads.run({ moduleUrl: import.meta.url, work: subtractBlocks }, args, most);
}

export async function subtractBlocks({ points, mirrored, weights, totals, blocks }: Subtraction): Promise<void> {
  const { width, values } = points;
  const session = await (sessions.sums ??= build(true));
  // ONNX Runtime does not read shared memory.
  const [block, sums] = [new Float32Array(blocks.size * width), new Float32Array(blocks.size)];
  const inputs = {
    points: tensor(block, blocks.size),
    mirrored: tensor(mirrored, width),
    weights: tensor(weights, weights.length),
  };
  const outputs = { out: tensor(sums, blocks.size) };
  for (const [from, to] of takeChunks(blocks)) {
    block.set(values.subarray(from * width, to * width));
    await runInto(session, inputs, outputs);
    for (let point = from; point < to; point++) totals[point] -= sums[point - from];
  }
}

/** The mirror images of the chosen points, one a column. */
function mirror({ width, values }: Points, chosen: Int32Array): Float32Array {
  const count = chosen.length;
  const mirrored = new Float32Array(width * count);
  chosen.forEach((point, i) => {
    for (let j = 0; j < width - 2; j++) mirrored[j * count + i] = 2 * values[point * width + j];
    mirrored[(width - 2) * count + i] = -1;
    mirrored[(width - 1) * count + i] = -values[(point + 1) * width - 2];
  });
  return mirrored;
}

function tensor(values: Float32Array, height: number): Tensor {
  return new (onnxRuntime().Tensor)("float32", values, [height, values.length / height]);
}

/** Each thread keeps its own. They take any shapes. */
const sessions: { matrix?: Promise<InferenceSession>; sums?: Promise<InferenceSession> } = {};

function build(isWeighted: boolean): Promise<InferenceSession> {
  const graph = new Graph();
  const factors = [graph.input("points", ["points", "width"]), graph.input("mirrored", ["width", "chosen"])];
  const kernel = graph.node("Exp", [graph.node("MatMul", factors)]);
  if (isWeighted)
    graph.output("out", graph.node("MatMul", [kernel, graph.input("weights", ["chosen", 1])]), ["points", 1]);
  else graph.output("out", kernel, ["points", "chosen"]);
  return createSession(graph.serialise());
}
