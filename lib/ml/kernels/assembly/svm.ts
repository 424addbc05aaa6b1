// The passes over all points that one step of sequential minimal optimisation makes. Points are float32 in blocks of
// 16, column by column. The other arrays hold one float32 a point, padded to whole blocks.

const BLOCK_BYTES: usize = 64;

let width: i32;
let arrayBytes: usize;
let points: usize;
let gradient: usize;
/** 0 where a point's coefficient can rise (or fall), and −∞ where it cannot. */
let canRise: usize;
let canFall: usize;

export function bind(columns: i32, paddedCount: i32, pointsAt: usize, gradientAt: usize, canRiseAt: usize, canFallAt: usize): void {
  width = columns;
  arrayBytes = <usize>paddedCount << 2;
  points = pointsAt;
  gradient = gradientAt;
  canRise = canRiseAt;
  canFall = canFallAt;
}

/** 2^x for x ≤ 0 to float32 precision, by the series of the fraction. It stops at 2^−60, well clear of denormals. */
@inline function powerOfTwo(exponent: v128): v128 {
  const x = f32x4.pmax(f32x4.splat(-60), exponent);
  // Adding 1.5 × 2^23 rounds to a whole number, and leaves it in the low bits.
  const shifted = f32x4.add(x, f32x4.splat(12582912));
  const fraction = f32x4.sub(x, f32x4.sub(shifted, f32x4.splat(12582912)));
  let power = f32x4.splat(1.5403530e-4);
  power = f32x4.add(f32x4.mul(power, fraction), f32x4.splat(1.3333558e-3));
  power = f32x4.add(f32x4.mul(power, fraction), f32x4.splat(9.6181291e-3));
  power = f32x4.add(f32x4.mul(power, fraction), f32x4.splat(5.5504109e-2));
  power = f32x4.add(f32x4.mul(power, fraction), f32x4.splat(2.4022651e-1));
  power = f32x4.add(f32x4.mul(power, fraction), f32x4.splat(6.9314718e-1));
  power = f32x4.add(f32x4.mul(power, fraction), f32x4.splat(1));
  return i32x4.add(power, i32x4.shl(shifted, 23));
}

@inline function addSquare(squares: v128, a: v128, b: v128): v128 {
  const difference = f32x4.sub(a, b);
  return f32x4.add(squares, f32x4.mul(difference, difference));
}

/** Writes exp(−gamma × squared distance) from one point to every point. */
export function kernelRow(point: i32, gamma: f32, out: usize): void {
  const blockBytes = <usize>width * BLOCK_BYTES;
  const own = points + <usize>(point >> 4) * blockBytes + (<usize>(point & 15) << 2);
  const end = out + arrayBytes;
  let column = points;
  for (let at = out; at < end; at += BLOCK_BYTES) {
    let a = f32x4.splat(0), b = a, c = a, d = a;
    for (let from = own; from < own + blockBytes; from += BLOCK_BYTES, column += BLOCK_BYTES) {
      const value = v128.load32_splat(from);
      a = addSquare(a, value, v128.load(column));
      b = addSquare(b, value, v128.load(column, 16));
      c = addSquare(c, value, v128.load(column, 32));
      d = addSquare(d, value, v128.load(column, 48));
    }
    v128.store(at, a);
    v128.store(at, b, 16);
    v128.store(at, c, 32);
    v128.store(at, d, 48);
  }
  const factor = f32x4.splat(-gamma * <f32>Math.LOG2E);
  for (let at = out; at < end; at += 16) v128.store(at, powerOfTwo(f32x4.mul(factor, v128.load(at))));
}

@inline function greatest(lanes: v128): f32 {
  return max(
    max(f32x4.extract_lane(lanes, 0), f32x4.extract_lane(lanes, 1)),
    max(f32x4.extract_lane(lanes, 2), f32x4.extract_lane(lanes, 3)),
  );
}

/** The first of the four points at byte `at` of an array whose lane holds `value`. */
@inline function pointWith(lanes: v128, value: f32, at: usize): i32 {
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
