// Turns rows into points. A point's body is its centred, scaled row in float32, then its category codes. Its head is
// its projection on a few orthonormal axes, so the distance between two heads is at most that between the bodies.
import { axes, axisCount, bodies, categoricalCount, categoricals, centres, codeWidth, embedded, embeddedWidth, factors, fills, halfSquares, heads, headWidth, keepMasks, mismatch, nextAxes, norms, numericWidth, otherRow, pointAt, projected, row, scale } from "./layout";

/** Coordinates stop here, so that their squares add up within float32. Clamping can only shorten a distance. */
export const LARGEST_COORDINATE: f64 = 1125899906842624; // 2^50
export const FLOAT32_ROUNDOFF: f64 = 1.0 / 16777216;

export function bodyOf(point: usize): usize {
  return bodies + point * ((numericWidth + codeWidth) << 2);
}

/** Fills a row's gaps and blanks the columns that do not count, in place. Returns a hash of the result. */
export function fillRow(values: usize): i32 {
  const odd = i32x4.splat(0x2c1b3c6d);
  let hash = i32x4(1, 2, 3, 4);
  for (let at: usize = 0; at < numericWidth << 3; at += 16) {
    const read = v128.load(values + at);
    const filled = v128.and(v128.bitselect(read, v128.load(fills + at), f64x2.eq(read, read)), v128.load(keepMasks + at));
    v128.store(values + at, filled);
    hash = i32x4.mul(v128.xor(hash, filled), odd);
    hash = v128.xor(hash, i32x4.shr_u(hash, 15));
  }
  return <i32>mix(mix(i64x2.extract_lane(hash, 0)) ^ i64x2.extract_lane(hash, 1));
}

function mix(bits: u64): u64 {
  bits = (bits ^ (bits >> 31)) * 0x1545f4914f6cdd;
  bits = (bits ^ (bits >> 29)) * 0x1545f4914f6cdd;
  return bits ^ (bits >> 32);
}

export function rowsAreEqual(): bool {
  for (let at: usize = 0; at < numericWidth << 3; at += 16) {
    if (v128.any_true(v128.xor(v128.load(row + at), v128.load(otherRow + at)))) return false;
  }
  return true;
}

/**
 * Writes the filled row as a centred, scaled vector, and returns its squared length. A categorical column becomes a
 * few indicators that its codes share, which can hide a mismatch but never invent one.
 */
export function embed(): f64 {
  const most = f64x2.splat(LARGEST_COORDINATE);
  const least = f64x2.neg(most);
  const scales = f64x2.splat(scale);
  for (let at: usize = 0; at < numericWidth << 3; at += 16) {
    const centred = f64x2.mul(f64x2.sub(v128.load(row + at), v128.load(centres + at)), v128.load(factors + at));
    v128.store(embedded + at, f64x2.pmin(f64x2.pmax(f64x2.mul(centred, scales), least), most));
  }
  const height = min(sqrt(mismatch / 2) * scale, LARGEST_COORDINATE / 2);
  let indicators = embedded + (numericWidth << 3);
  for (let at = indicators; at < embedded + (embeddedWidth << 3); at += 16) v128.store(at, f64x2.splat(0));
  for (let i: usize = 0; i < categoricalCount; i++) {
    const column = load<u32>(categoricals + (i << 3));
    const count = load<u32>(categoricals + (i << 3), 4);
    const own = indicators + ((codeAt(row, column) % count) << 3);
    store<f64>(indicators + ((codeAt(centres, column) % count) << 3), -height);
    store<f64>(own, load<f64>(own) + height);
    indicators += count << 3;
  }
  return dot(embedded, embedded, embeddedWidth, 8);
}

/** A missing category has been filled with −1, and here becomes 0. */
function codeAt(values: usize, column: usize): u32 {
  return <u32>(load<f64>(values + (column << 3)) + 1);
}

function dot(a: usize, b: usize, length: usize, strideBytes: usize): f64 {
  let even: f64 = 0;
  let odd: f64 = 0;
  for (let at: usize = 0; at < length * strideBytes; at += strideBytes << 1) {
    even += load<f64>(a + at) * load<f64>(b + at);
    odd += load<f64>(a + at + strideBytes) * load<f64>(b + at + strideBytes);
  }
  return even + odd;
}

/** In float64, so that a head is as accurate as a body. Without axes, the head is the first columns. */
function project(): void {
  if (axisCount === 0) {
    for (let at: usize = 0; at < headWidth << 3; at += 16) v128.store(projected + at, v128.load(embedded + at));
    return;
  }
  for (let first: usize = 0; first < axisCount << 3; first += 128) {
    let a = f64x2.splat(0), b = a, c = a, d = a, e = a, f = a, g = a, h = a;
    let weights = axes + first;
    for (let at = embedded, end = at + (embeddedWidth << 3); at < end; at += 8) {
      const value = v128.load64_splat(at);
      a = f64x2.add(a, f64x2.mul(value, v128.load(weights)));
      b = f64x2.add(b, f64x2.mul(value, v128.load(weights, 16)));
      c = f64x2.add(c, f64x2.mul(value, v128.load(weights, 32)));
      d = f64x2.add(d, f64x2.mul(value, v128.load(weights, 48)));
      e = f64x2.add(e, f64x2.mul(value, v128.load(weights, 64)));
      f = f64x2.add(f, f64x2.mul(value, v128.load(weights, 80)));
      g = f64x2.add(g, f64x2.mul(value, v128.load(weights, 96)));
      h = f64x2.add(h, f64x2.mul(value, v128.load(weights, 112)));
      weights += axisCount << 3;
    }
    const out = projected + first;
    v128.store(out, a);
    v128.store(out, b, 16);
    v128.store(out, c, 32);
    v128.store(out, d, 48);
    v128.store(out, e, 64);
    v128.store(out, f, 80);
    v128.store(out, g, 96);
    v128.store(out, h, 112);
  }
}

/** Rounds to float32, and returns the squared length of the result. */
function narrow(to: usize, from: usize, length: usize): f64 {
  let squares = f64x2.splat(0);
  for (let i: usize = 0; i < length; i += 2) {
    const pair = v128.load(from + (i << 3));
    squares = f64x2.add(squares, f64x2.mul(pair, pair));
    v128.store64_lane(to + (i << 2), f32x4.demote_f64x2_zero(pair), 0);
  }
  return f64x2.extract_lane(squares, 0) + f64x2.extract_lane(squares, 1);
}

/** Makes a point of the filled row, in the slot of the same number. Returns whether it is well within range. */
export function placePoint(point: usize): bool {
  const norm = sqrt(embed());
  const body = bodyOf(point);
  const squared = narrow(body, embedded, numericWidth);
  for (let i: usize = 0; i < codeWidth; i++) {
    const code = i < categoricalCount ? codeAt(row, load<u32>(categoricals + (i << 3))) : 0;
    store<u32>(body + ((numericWidth + i) << 2), code);
  }
  project();
  narrow(heads + point * (headWidth << 2), projected, headWidth);
  store<f32>(norms + (point << 2), <f32>norm);
  // Lowered by more than a float32 dot product, less this, can be out, in whatever order it is summed.
  store<f32>(halfSquares + (point << 2), <f32>(squared * (0.5 - <f64>(numericWidth + 8) * FLOAT32_ROUNDOFF)));
  store<u32>(pointAt + (point << 2), point);
  return norm < LARGEST_COORDINATE / 16;
}

/** One row's share of a step of orthogonal iteration. Rows count by direction alone, so outliers do not take over. */
export function addToNextAxes(squaredLength: f64): void {
  project();
  for (let j: usize = 0; j < embeddedWidth; j++) {
    const value = f64x2.splat(load<f64>(embedded + (j << 3)) / squaredLength);
    const sums = nextAxes + j * (axisCount << 3);
    for (let at: usize = 0; at < headWidth << 3; at += 16) {
      v128.store(sums + at, f64x2.add(v128.load(sums + at), f64x2.mul(value, v128.load(projected + at))));
    }
  }
}

/** Gram–Schmidt, done twice, which leaves the axes orthonormal to rounding. One that has collapsed becomes zero. */
export function adoptNextAxes(): void {
  const stride = axisCount << 3;
  const size = embeddedWidth * stride;
  // A trace of the old axes keeps the directions in which the sample does not vary.
  for (let at: usize = 0; at < size; at += 8) {
    store<f64>(axes + at, load<f64>(nextAxes + at) + 1e-6 * load<f64>(axes + at));
    store<f64>(nextAxes + at, 0);
  }
  for (let axis = axes; axis < axes + (headWidth << 3); axis += 8) {
    const before = dot(axis, axis, embeddedWidth, stride);
    for (let pass = 0; pass < 2; pass++) {
      for (let earlier = axes; earlier < axis; earlier += 8) {
        const overlap = dot(axis, earlier, embeddedWidth, stride);
        for (let at: usize = 0; at < size; at += stride) {
          store<f64>(axis + at, load<f64>(axis + at) - overlap * load<f64>(earlier + at));
        }
      }
    }
    const after = dot(axis, axis, embeddedWidth, stride);
    const factor = after > 1e-22 * before ? 1 / sqrt(after) : 0;
    for (let at: usize = 0; at < size; at += stride) store<f64>(axis + at, load<f64>(axis + at) * factor);
  }
}
