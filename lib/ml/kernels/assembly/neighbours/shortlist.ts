// Keeps every point that rounding leaves a chance of being among a query's best.
//
// With u = 2^-24, rounding to float32 moves a point by at most u times its norm, and a point at distance d from the
// query has a norm of at most the query's plus d. Summing adds a relative error of u for each term of a lane. So a
// computed distance d is within `relativeError` × d + 2u × norm of the true one, apart from underflow.
import { codeWidth, embeddedWidth, firstMember, headWidth, mismatch, norms, numericWidth, onlyCategories, scale } from "./layout";
import { bodyOf, FLOAT32_ROUNDOFF, LARGEST_COORDINATE } from "./points";

/** Distances below these may square to nothing, and those above the last to infinity. */
const FLOAT32_UNDERFLOW: f64 = 2.2e-19;
const FLOAT64_UNDERFLOW: f64 = 3e-154;
const FLOAT64_OVERFLOW: f64 = 1e154;

/** Many ties within this share of the query's norm are better told apart around a nearer centre. */
const CROWD_SHARE: f64 = 1.0 / 4096;
const CROWD_SIZE: u32 = 48;

// What `finishList` returns in place of a length.
const CROWDED = -1;
const OVERFLOWED = -2;

const HEADER_BYTES: usize = 64;

@unmanaged
class Entry {
  /** The squared distance, negated in a search for the farthest. */
  key: f64;
  point: u32;
  /** 1 if it surely ranks after all entries before it. */
  apart: u32;
}

/** Followed by its entries: the `need` best in order, then any others that are within the limit. */
@unmanaged
export class Shortlist {
  point: u32;
  need: u32;
  count: u32;
  /** The count at which entries beyond the limit are next dropped, and its largest value. */
  tidyAt: u32;
  room: u32;
  failure: i32;
  /** The largest key that still has a chance. */
  limit: f64;
  /** The same for a squared distance between heads; negative once the list has failed. */
  headLimit: f32;
  sign: f32;
  /** The query's norm, raised to where underflow stops mattering. */
  norm: f64;
  absoluteError: f64;
  mayDefer: bool;
}

function entryOf(list: Shortlist, index: u32): Entry {
  return changetype<Entry>(changetype<usize>(list) + HEADER_BYTES + (index << 4));
}

function setEntry(list: Shortlist, index: u32, key: f64, point: u32): void {
  entryOf(list, index).key = key;
  entryOf(list, index).point = point;
}

export function relativeError(): f64 {
  return <f64>(numericWidth / 4 + headWidth + 16) * FLOAT32_ROUNDOFF;
}

export function mismatchPenalty(): f64 {
  return min(mismatch * scale * scale, LARGEST_COORDINATE * LARGEST_COORDINATE);
}

export function beginList(list: Shortlist, point: u32, need: u32, room: u32, sign: f32, mayDefer: bool): void {
  const terms = sqrt(<f64>embeddedWidth);
  list.point = point;
  list.need = need;
  list.count = 0;
  list.tidyAt = min(need + 2 * CROWD_SIZE, room);
  list.room = room;
  list.failure = 0;
  list.limit = Infinity;
  list.headLimit = f32.MAX_VALUE;
  list.sign = sign;
  list.norm = <f64>load<f32>(norms + (point << 2)) + (terms * FLOAT32_UNDERFLOW) / FLOAT32_ROUNDOFF;
  list.absoluteError = 2.25 * FLOAT32_ROUNDOFF * list.norm + terms * FLOAT64_UNDERFLOW * scale;
  list.mayDefer = mayDefer;
}

/** Eight times the distance within which a crowded query has all its neighbours. */
export function groupRadius(list: Shortlist): f64 {
  return 8 * CROWD_SHARE * list.norm;
}

/** Makes a list that needs no best points collect all within a radius. */
export function fixRadius(list: Shortlist, radius: f64): void {
  list.limit = radius * radius;
  list.headLimit = <f32>list.limit;
}

/** The largest key of a point that might truly rank before, or tie with, one that has this key. */
function reach(list: Shortlist, key: f64): f64 {
  const distance = sqrt(abs(key));
  const trusted = min(LARGEST_COORDINATE / 2, FLOAT64_OVERFLOW * scale) - list.norm;
  const margin = 4 * relativeError() * distance + 2.25 * list.absoluteError;
  if (list.sign > 0) return distance + margin < trusted ? (distance + margin) * (distance + margin) : Infinity;
  const least = max(0, min(distance, trusted) - margin);
  return -least * least;
}

function keyOf(list: Shortlist, point: u32): f64 {
  const a = bodyOf(list.point);
  const b = bodyOf(point);
  const numericBytes = numericWidth << 2;
  let even = f32x4.splat(0);
  let odd = even;
  let at: usize = 0;
  for (; at + 32 <= numericBytes; at += 32) {
    const first = f32x4.sub(v128.load(a + at), v128.load(b + at));
    const second = f32x4.sub(v128.load(a + at, 16), v128.load(b + at, 16));
    even = f32x4.add(even, f32x4.mul(first, first));
    odd = f32x4.add(odd, f32x4.mul(second, second));
  }
  if (at < numericBytes) {
    const last = f32x4.sub(v128.load(a + at), v128.load(b + at));
    even = f32x4.add(even, f32x4.mul(last, last));
  }
  even = f32x4.add(even, odd);
  even = f32x4.add(even, v128.shuffle<f32>(even, even, 2, 3, 0, 1));
  const numeric = <f64>(f32x4.extract_lane(even, 0) + f32x4.extract_lane(even, 1));
  if (codeWidth === 0) return numeric * list.sign;

  let mismatches = 0;
  for (at = numericBytes; at < numericBytes + (codeWidth << 2); at += 16) {
    mismatches += popcnt(i32x4.bitmask(i32x4.ne(v128.load(a + at), v128.load(b + at))));
  }
  const key = (numeric + <f64>mismatches * mismatchPenalty()) * list.sign;
  // Counts are exact and tie all the time, so the last bits of the key settle ties by position.
  return onlyCategories ? key + abs(key) * <f64>load<u32>(firstMember + (point << 2)) * f64.EPSILON : key;
}

function dropBeyondLimit(list: Shortlist): void {
  let kept = list.need;
  for (let i = kept; i < list.count; i++) {
    const entry = entryOf(list, i);
    if (entry.key <= list.limit) setEntry(list, kept++, entry.key, entry.point);
  }
  list.count = min(kept, list.count);
}

function tidy(list: Shortlist): void {
  dropBeyondLimit(list);
  if (list.count < list.need + CROWD_SIZE) return;
  const crowdRadius = CROWD_SHARE * list.norm;
  if (list.mayDefer && list.limit <= crowdRadius * crowdRadius) list.failure = CROWDED;
  else if (list.tidyAt === list.room && list.count > (list.room + list.need) / 2) list.failure = OVERFLOWED;
  list.tidyAt = min(2 * list.count, list.room);
  if (list.failure === 0) return;
  list.limit = -Infinity;
  list.headLimit = -1;
}

export function consider(list: Shortlist, point: u32): void {
  const key = keyOf(list, point);
  if (key > list.limit) return;
  const need = list.need;
  let place = list.count++;
  if (place >= need && (need === 0 || key >= entryOf(list, need - 1).key)) {
    setEntry(list, place, key, point);
  } else {
    if (place >= need) {
      setEntry(list, place, entryOf(list, need - 1).key, entryOf(list, need - 1).point);
      place = need - 1;
    }
    for (; place > 0 && entryOf(list, place - 1).key > key; place--) {
      v128.store(changetype<usize>(entryOf(list, place)), v128.load(changetype<usize>(entryOf(list, place - 1))));
    }
    setEntry(list, place, key, point);
    if (list.count < need) return;
    const worst = entryOf(list, need - 1).key;
    const limit = reach(list, worst);
    list.limit = onlyCategories ? worst : limit;
    list.headLimit = <f32>min(abs(limit), <f64>f32.MAX_VALUE);
  }
  if (list.count === list.tidyAt) tidy(list);
}

/** Marks where the order is certain, and returns the number of entries, or the failure. */
export function finishList(list: Shortlist): i32 {
  if (list.failure !== 0) return list.failure;
  dropBeyondLimit(list);
  for (let i: u32 = 0; i < list.count; i++) {
    const isApart = i === 0 || (i < list.need && entryOf(list, i).key > reach(list, entryOf(list, i - 1).key));
    entryOf(list, i).apart = isApart ? 1 : 0;
  }
  return list.count;
}
