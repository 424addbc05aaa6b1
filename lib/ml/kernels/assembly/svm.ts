// The two passes over a working set that one step of sequential minimal optimisation makes. Every array, and every row
// of the kernel matrix, holds one float32 a point, padded to a multiple of 4.

let arrayBytes: usize;
let gradient: usize;
/** 0 where a point's coefficient can rise (or fall), and −∞ where it cannot. */
let canRise: usize;
let canFall: usize;

export function bind(paddedCount: i32, gradientAt: usize, canRiseAt: usize, canFallAt: usize): void {
  arrayBytes = <usize>paddedCount << 2;
  gradient = gradientAt;
  canRise = canRiseAt;
  canFall = canFallAt;
}

/* @inline */ function greatest(lanes: v128): f32 {
  return max(
    max(f32x4.extract_lane(lanes, 0), f32x4.extract_lane(lanes, 1)),
    max(f32x4.extract_lane(lanes, 2), f32x4.extract_lane(lanes, 3)),
  );
}

/** The first of the four points at byte `at` of an array whose lane holds `value`. */
/* @inline */ function pointWith(lanes: v128, value: f32, at: usize): i32 {
  return <i32>(at >> 2) + ctz(i32x4.bitmask(f32x4.eq(lanes, f32x4.splat(value))));
}

/** Takes step × (rising − falling) off the gradient. Returns the point that can rise with the greatest one, or −1. */
export function advance(step: f32, risingRow: usize, fallingRow: usize): i32 {
  const steps = f32x4.splat(step);
  const slopesAt = gradient, masksAt = canRise, end = arrayBytes;
  let best = f32x4.splat(-Infinity);
  let chosen = -1;
  for (let at: usize = 0; at < end; at += 16) {
    const change = f32x4.mul(steps, f32x4.sub(v128.load(risingRow + at), v128.load(fallingRow + at)));
    const slopes = f32x4.sub(v128.load(slopesAt + at), change);
    v128.store(slopesAt + at, slopes);
    const eligible = f32x4.add(slopes, v128.load(masksAt + at));
    if (!v128.any_true(f32x4.gt(eligible, best))) continue;
    const slope = greatest(eligible);
    best = f32x4.splat(slope);
    chosen = pointWith(eligible, slope, at);
  }
  return chosen;
}

/**
 * The point that can fall whose pairing with the rising one gains most, to second order (Fan, Chen and Lin 2005).
 * Returns −1 if no gradient lies more than `tolerance` below the rising point's.
 */
export function choosePartner(risingSlope: f32, risingRow: usize, tolerance: f32, leastCurvature: f32): i32 {
  const top = f32x4.splat(risingSlope);
  const slopesAt = gradient, masksAt = canFall, end = arrayBytes;
  const zero = f32x4.splat(0), one = f32x4.splat(1), floor = f32x4.splat(leastCurvature);
  let widest = zero;
  let best = zero;
  let chosen = -1;
  for (let at: usize = 0; at < end; at += 16) {
    const gaps = f32x4.pmax(zero, f32x4.add(f32x4.sub(top, v128.load(slopesAt + at)), v128.load(masksAt + at)));
    widest = f32x4.pmax(widest, gaps);
    const gains = f32x4.div(f32x4.mul(gaps, gaps), f32x4.pmax(floor, f32x4.sub(one, v128.load(risingRow + at))));
    if (!v128.any_true(f32x4.gt(gains, best))) continue;
    const gain = greatest(gains);
    best = f32x4.splat(gain);
    chosen = pointWith(gains, gain, at);
  }
  return greatest(widest) > tolerance ? chosen : -1;
}
