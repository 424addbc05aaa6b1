import { range, sharedDoubles } from "../../arrays.ts";
import type { Threads } from "../../parallel/threads.ts";
import { distinct, lowest } from "../positions.ts";
import { type Points, subtractKernelSums } from "./rbf.ts";
import { type Dual, type Optimiser, WORKING_POINTS } from "./working-set.ts";

/** The greatest violation of the optimality conditions that is left, as in LIBSVM. */
const TOLERANCE = 1e-3;
/** A round stops at this share of the violation that it found, since the points outside it will undo finer work. */
const ROUND_TOLERANCE = 0.03;
/** At most this many of a working set come from the one before. */
const CARRIED_POINTS = 0.75 * WORKING_POINTS;
/** The rounds allowed for each working set's worth of points. */
const MAX_SWEEPS = 500;

export interface Margin {
  /** The points of one class, and then those of the other. */
  points: Points;
  firstCount: number;
  cost: number;
}

/**
 * Fits a two-class SVM by decomposition (Joachims 1999): each round optimises the points that violate optimality most,
 * and then updates every gradient by one matrix product. A round costs points × changed points × columns, and no
 * kernel values are kept.
 */
export async function solveMargin(
  { points, firstCount, cost }: Margin,
  optimise: Optimiser,
  threads: Threads,
): Promise<{ coefficients: Float64Array; converged: boolean }> {
  const count = points.values.length / points.width;
  const coefficients = new Float64Array(count);
  const floors = new Float64Array(count).fill(-cost, firstCount);
  const gradient = sharedDoubles(count).fill(-1).fill(1, 0, firstCount);
  const dual = { points, cost, floors, coefficients, gradient };

  let changed: Int32Array = new Int32Array(0);
  for (let rounds = MAX_SWEEPS * Math.ceil(count / WORKING_POINTS); rounds > 0; rounds--) {
    const { chosen, violation } = chooseWorkingSet(dual, changed);
    if (violation <= TOLERANCE) return { coefficients, converged: true };
    const before = coefficients.slice();
    // Half the tolerance leaves room for the working set's float32.
    await optimise(dual, chosen, Math.max(TOLERANCE / 2, chosen.length < count ? ROUND_TOLERANCE * violation : 0));
    changed = chosen.filter((point) => coefficients[point] !== before[point]);
    if (changed.length === 0) break;
    const weights = Float32Array.from(changed, (point) => coefficients[point] - before[point]);
    await subtractKernelSums(points, { chosen: changed, weights, totals: gradient }, threads);
  }
  return { coefficients, converged: false };
}

/** The worst violators on either side, and the last round's points that ended between their bounds, against zigzag. */
function chooseWorkingSet(dual: Dual, changed: Int32Array): { chosen: Int32Array; violation: number } {
  const { cost, floors, coefficients, gradient } = dual;
  const count = gradient.length;
  const [rising, falling] = [new Float64Array(count).fill(Infinity), new Float64Array(count).fill(Infinity)];
  let [top, bottom] = [-Infinity, Infinity];
  for (let point = 0; point < count; point++) {
    if (coefficients[point] < floors[point] + cost) rising[point] = -gradient[point];
    if (coefficients[point] > floors[point]) falling[point] = gradient[point];
    top = Math.max(top, -rising[point]);
    bottom = Math.min(bottom, falling[point]);
  }
  const violation = top - bottom;
  if (count <= WORKING_POINTS) return { chosen: range(count), violation };
  const kept = changed
    .filter((point) => rising[point] < Infinity && falling[point] < Infinity)
    .subarray(0, CARRIED_POINTS);
  const aSide = (WORKING_POINTS - kept.length) >> 1;
  for (const point of kept) rising[point] = falling[point] = Infinity;
  return { chosen: distinct(count, [kept, lowest(rising, aSide), lowest(falling, aSide)]), violation };
}
