import { loadKernel } from "../../kernels/load.ts";
import { roundUp } from "../../kernels/memory.ts";
import { kernelMatrix, type Points } from "./rbf.ts";

export const WORKING_POINTS = 2048;
const PAGE_BYTES = 2 ** 16;
/** Stands in for 1 − K between duplicates. */
const LEAST_CURVATURE = 1e-6;
const MAX_STEPS_PER_POINT = 100;

/** See `kernels/assembly/svm.ts`. */
interface Kernel {
  bind(paddedCount: number, gradient: number, canRise: number, canFall: number): void;
  advance(step: number, risingRow: number, fallingRow: number): number;
  choosePartner(risingSlope: number, risingRow: number, tolerance: number, leastCurvature: number): number;
}

/** The dual of a two-class SVM. A point's coefficient lies in [0, cost] in the first class, and [−cost, 0] in the second. */
export interface Dual {
  points: Points;
  cost: number;
  /** By point, the least that its coefficient can be. */
  floors: Float64Array;
  coefficients: Float64Array;
  /** By point, its side (±1) minus the weighted sum of its kernel values. */
  gradient: Float64Array;
}

/** Changes the chosen coefficients until no pair of them violates optimality by more than the tolerance. */
export type Optimiser = (dual: Dual, chosen: Int32Array, tolerance: number) => Promise<void>;

/** Sequential minimal optimisation with second-order pairs (Fan, Chen and Lin 2005). It leaves `gradient` as it was. */
export function createOptimiser(): Optimiser {
  // A page each, after the kernel's own, and then as many as the matrix takes.
  const at = { gradient: PAGE_BYTES, canRise: 2 * PAGE_BYTES, canFall: 3 * PAGE_BYTES, matrix: 4 * PAGE_BYTES };
  const memory = new WebAssembly.Memory({ initial: (at.matrix + 4 * WORKING_POINTS ** 2) / PAGE_BYTES });
  const kernel = loadKernel<Kernel>("svm", memory);
  const view = (address: number, length = WORKING_POINTS): Float32Array =>
    new Float32Array(memory.buffer, address, length);
  const [slopes, canRise, canFall] = [view(at.gradient), view(at.canRise), view(at.canFall)];

  return async ({ points, cost, floors, coefficients, gradient }, chosen, tolerance) => {
    const padded = new Int32Array(roundUp(chosen.length, 4));
    padded.set(chosen);
    const count = padded.length;
    const matrix = view(at.matrix, count * count);
    await kernelMatrix(points, padded, matrix);
    const rowOf = (i: number): number => at.matrix + 4 * count * i;
    const set = (i: number, coefficient: number): void => {
      coefficients[chosen[i]] = coefficient;
      canRise[i] = coefficient < floors[chosen[i]] + cost ? 0 : -Infinity;
      canFall[i] = coefficient > floors[chosen[i]] ? 0 : -Infinity;
    };
    kernel.bind(count, at.gradient, at.canRise, at.canFall);
    canRise.fill(-Infinity);
    canFall.fill(-Infinity);
    chosen.forEach((point, i) => {
      slopes[i] = gradient[point];
      set(i, coefficients[point]);
    });

    let rising = kernel.advance(0, rowOf(0), rowOf(0));
    for (let steps = MAX_STEPS_PER_POINT * count; steps > 0 && rising >= 0; steps--) {
      const falling = kernel.choosePartner(slopes[rising], rowOf(rising), tolerance, LEAST_CURVATURE);
      if (falling < 0) return;
      const [up, down] = [chosen[rising], chosen[falling]];
      const curvature = 2 * Math.max(LEAST_CURVATURE, 1 - matrix[rising * count + falling]);
      const headroom = floors[up] + cost - coefficients[up];
      const legroom = coefficients[down] - floors[down];
      const step = Math.min(headroom, legroom, (slopes[rising] - slopes[falling]) / curvature);
      // A coefficient that reaches its bound gets it exactly, or rounding would leave a false support vector.
      set(rising, step === headroom ? floors[up] + cost : coefficients[up] + step);
      set(falling, step === legroom ? floors[down] : coefficients[down] - step);
      rising = kernel.advance(step, rowOf(rising), rowOf(falling));
    }
  };
}
