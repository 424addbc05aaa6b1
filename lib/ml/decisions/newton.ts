/** A smooth function near one point. */
export interface Expansion {
  value: number;
  gradient: Float64Array;
  /** The diagonal of the curvature. */
  diagonal: Float64Array;
  /** Multiplies by the curvature, which is positive definite. Valid until the next expansion is made. */
  curve(direction: Float64Array): Float64Array;
}

const MAX_STEPS = 100;
const MAX_HALVINGS = 30;
const MAX_INNER_STEPS = 40;
/** The search ends when a step promises less than this. */
const TOLERANCE = 1e-6;

/**
 * Newton's method, with each step solved by conjugate gradients so that no Hessian is ever formed. `reach` is about
 * the furthest that each coordinate moves in one step, which keeps steps sane where the function is nearly flat.
 */
export function minimise(
  expand: (point: Float64Array) => Expansion,
  start: Float64Array,
  reach: Float64Array,
): Float64Array {
  let point = start;
  let here = expand(point);
  for (let step = 0; step < MAX_STEPS; step++) {
    const direction = newtonStep(here, reach);
    const promised = -dot(here.gradient, direction);
    if (!(promised > TOLERANCE)) break;
    for (let halvings = 0; ; halvings++) {
      if (halvings === MAX_HALVINGS) return point;
      const length = 2 ** -halvings;
      const candidate = addScaled(point, length, direction);
      const there = expand(candidate);
      if (there.value < here.value - 1e-4 * length * promised) {
        point = candidate;
        here = there;
        break;
      }
    }
  }
  return point;
}

function newtonStep(here: Expansion, reach: Float64Array): Float64Array {
  // This damping fades with the gradient, so the last steps are Newton's own.
  const damping = here.gradient.map((slope, i) => Math.abs(slope) / reach[i]);
  const precondition = (vector: Float64Array): Float64Array =>
    vector.map((v, i) => v / (here.diagonal[i] + damping[i]));
  let step: Float64Array = new Float64Array(reach.length);
  let residual: Float64Array = here.gradient.map((slope) => -slope);
  let direction = precondition(residual);
  let size = dot(residual, direction);
  const enough = size * 1e-4;
  for (let inner = 0; inner < MAX_INNER_STEPS && size > enough; inner++) {
    const curved = here.curve(direction).map((value, i) => value + damping[i] * direction[i]);
    const length = size / dot(direction, curved);
    step = addScaled(step, length, direction);
    residual = addScaled(residual, -length, curved);
    const preconditioned = precondition(residual);
    const nextSize = dot(residual, preconditioned);
    direction = addScaled(preconditioned, nextSize / size, direction);
    size = nextSize;
  }
  return step;
}

function dot(a: Float64Array, b: Float64Array): number {
  return a.reduce((total, value, i) => total + value * b[i], 0);
}

function addScaled(a: Float64Array, factor: number, b: Float64Array): Float64Array {
  return a.map((value, i) => value + factor * b[i]);
}
