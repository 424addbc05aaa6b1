import { loadKernel } from "../../kernels/load.ts";
import { encodedWidth } from "../../table/encoding.ts";
import type { Rows } from "../../table/rows.ts";
import { centredEncoder, layOut, roundUp } from "../kernel-memory.ts";
import { rowCache } from "./row-cache.ts";

const BLOCK_POINTS = 16;
const CACHE_BYTES = 2 ** 28;
/** The greatest violation of the optimality conditions that is left, as in LIBSVM. */
const TOLERANCE = 1e-3;
/** Stands in for 1 − K between duplicates. */
const LEAST_CURVATURE = 1e-7;
const MAX_STEPS_PER_POINT = 200;

/** See `kernels/assembly/svm.ts`. */
interface Kernel {
  bind(width: number, paddedCount: number, points: number, gradient: number, canRise: number, canFall: number): void;
  kernelRow(point: number, gamma: number, out: number): void;
  advance(step: number, risingRow: number, fallingRow: number): number;
  choosePartner(risingSlope: number, risingRow: number, tolerance: number, leastCurvature: number): number;
}

export interface Margin {
  /** The rows of one class, and then those of the other. */
  positions: Int32Array;
  firstCount: number;
  cost: number;
  gamma: number;
}

/**
 * The dual of a two-class SVM with an RBF kernel, by sequential minimal optimisation with second-order pairs (Fan, Chen
 * and Lin 2005). Gives each row's coefficient: in [0, cost] for the first class, and [−cost, 0] for the second. A step
 * costs one pass over the rows, and rows × columns more for a kernel row that is not in the cache.
 */
export function solveMargin(rows: Rows, margin: Margin): { coefficients: Float64Array; converged: boolean } {
  const { positions, firstCount, cost, gamma } = margin;
  const count = positions.length;
  const { kernel, gradient, canRise, canFall, floats, cacheAt, slotCount } = load(rows, positions);
  const rowOf = rowCache(count, slotCount, (point, slot) => kernel.kernelRow(point, gamma, cacheAt(slot)));
  const coefficients = new Float64Array(count);
  const upper = (point: number): number => (point < firstCount ? cost : 0);
  const lower = (point: number): number => (point < firstCount ? 0 : -cost);
  const set = (point: number, coefficient: number): void => {
    coefficients[point] = coefficient;
    canRise[point] = coefficient < upper(point) ? 0 : -Infinity;
    canFall[point] = coefficient > lower(point) ? 0 : -Infinity;
  };
  gradient.fill(-1).fill(1, 0, firstCount);
  for (let point = 0; point < count; point++) set(point, 0);

  let rising = 0;
  for (let steps = MAX_STEPS_PER_POINT * count; steps > 0 && rising >= 0; steps--) {
    const risingRow = cacheAt(rowOf(rising));
    const falling = kernel.choosePartner(gradient[rising], risingRow, TOLERANCE, LEAST_CURVATURE);
    if (falling < 0) return { coefficients, converged: true };
    const curvature = 2 * Math.max(LEAST_CURVATURE, 1 - floats[risingRow / 4 + falling]);
    const [headroom, legroom] = [upper(rising) - coefficients[rising], coefficients[falling] - lower(falling)];
    const step = Math.min(headroom, legroom, (gradient[rising] - gradient[falling]) / curvature);
    // A coefficient that reaches its bound gets it exactly, or rounding would leave a false support vector.
    set(rising, step === headroom ? upper(rising) : coefficients[rising] + step);
    set(falling, step === legroom ? lower(falling) : coefficients[falling] - step);
    rising = kernel.advance(step, risingRow, cacheAt(rowOf(falling)));
  }
  return { coefficients, converged: rising < 0 };
}

interface Loaded extends Record<"gradient" | "canRise" | "canFall", Float32Array> {
  kernel: Kernel;
  /** The whole memory. */
  floats: Float32Array;
  slotCount: number;
  cacheAt: (slot: number) => number;
}

function load(rows: Rows, positions: Int32Array): Loaded {
  const width = encodedWidth(rows.encoding);
  const padded = roundUp(positions.length, BLOCK_POINTS);
  const bytes = 4 * padded;
  const slotCount = Math.max(2, Math.min(positions.length, Math.floor(CACHE_BYTES / bytes)));
  const sizes = { points: bytes * width, gradient: bytes, canRise: bytes, canFall: bytes, cache: bytes * slotCount };
  const { at, pages } = layOut(sizes, `An SVM on ${positions.length} rows of ${width} numbers`);
  const memory = new WebAssembly.Memory({ initial: pages });
  const kernel = loadKernel<Kernel>("svm", memory);
  kernel.bind(width, padded, at.points, at.gradient, at.canRise, at.canFall);

  const floats = new Float32Array(memory.buffer);
  const encode = centredEncoder(rows);
  const row = new Float32Array(width);
  positions.forEach((position, point) => {
    encode(position, row, 0);
    const lane = point % BLOCK_POINTS;
    const first = at.points / 4 + (point - lane) * width + lane;
    for (let j = 0; j < width; j++) floats[first + j * BLOCK_POINTS] = row[j];
  });
  const view = (address: number): Float32Array => new Float32Array(memory.buffer, address, padded);
  const [canRise, canFall] = [at.canRise, at.canFall].map((address) => view(address).fill(-Infinity));
  const cacheAt = (slot: number): number => at.cache + slot * bytes;
  return { kernel, gradient: view(at.gradient), canRise, canFall, floats, slotCount, cacheAt };
}
