// Three ways to find the points that are worth a shortlist's while.
import { byNorm, categoricalCount, halfSquares, headWidth, leafCopy, levels, norms, numericWidth, pointAt, products, queryHead, slotOf, storedLanes } from "./layout";
import { consider, mismatchPenalty, relativeError, Shortlist } from "./shortlist";
import { firstCellOf, leafAt, nodeAt } from "./tree";

/** Up to this many columns, finishing a sum is cheaper than the mispredicted branch that would cut it short. */
const NARROW: usize = 16;

const MOST_ROUNDS: u32 = 32;

/** Roughly, the vector operations that the current tree search may still spend. */
let workLeft: i64 = 0;

function addSquare(sums: v128, difference: v128): v128 {
  return f32x4.add(sums, f32x4.mul(difference, difference));
}

function addFourColumns(sums: v128, cells: usize, q0: v128, q1: v128, q2: v128, q3: v128): v128 {
  const d0 = f32x4.sub(v128.load(cells), q0);
  const d2 = f32x4.sub(v128.load(cells, 128), q2);
  const first = addSquare(f32x4.mul(d0, d0), f32x4.sub(v128.load(cells, 64), q1));
  const second = addSquare(f32x4.mul(d2, d2), f32x4.sub(v128.load(cells, 192), q3));
  return f32x4.add(sums, f32x4.add(first, second));
}

/** Gives up on a leaf as soon as the partial distances of all 16 heads pass the limit. */
function scanLeaf(list: Shortlist, leaf: usize): void {
  const limit = f32x4.splat(list.headLimit);
  let a = f32x4.splat(0), b = a, c = a, d = a;
  let cells = leafAt(leaf);
  for (let query = queryHead, end = query + (headWidth << 4); query < end; query += 64) {
    const q0 = v128.load(query), q1 = v128.load(query, 16), q2 = v128.load(query, 32), q3 = v128.load(query, 48);
    a = inline.always(addFourColumns(a, cells, q0, q1, q2, q3));
    b = inline.always(addFourColumns(b, cells + 16, q0, q1, q2, q3));
    c = inline.always(addFourColumns(c, cells + 32, q0, q1, q2, q3));
    d = inline.always(addFourColumns(d, cells + 48, q0, q1, q2, q3));
    cells += 256;
    workLeft -= 16;
    if (headWidth > NARROW && !v128.any_true(f32x4.le(f32x4.pmin(f32x4.pmin(a, b), f32x4.pmin(c, d)), limit))) return;
  }
  v128.store(leafCopy, a);
  v128.store(leafCopy, b, 16);
  v128.store(leafCopy, c, 32);
  v128.store(leafCopy, d, 48);
  const low = i16x8.narrow_i32x4_s(f32x4.le(a, limit), f32x4.le(b, limit));
  const high = i16x8.narrow_i32x4_s(f32x4.le(c, limit), f32x4.le(d, limit));
  let lanes = i8x16.bitmask(i8x16.narrow_i16x8_s(low, high)) & <i32>load<u16>(storedLanes + (leaf << 1));
  for (; lanes !== 0; lanes &= lanes - 1) {
    const lane = <usize>ctz(lanes) << 2;
    if (load<f32>(leafCopy + lane) > list.headLimit) continue;
    workLeft -= numericWidth + 32;
    consider(list, load<u32>(pointAt + (leaf << 6) + lane));
  }
}

function gapTo(box: usize, query: usize): v128 {
  const value = v128.load(query);
  return f32x4.sub(value, f32x4.pmin(f32x4.pmax(value, v128.load(box)), v128.load(box, 16)));
}

/** Visits a node's children, nearest box first. */
function scanNode(list: Shortlist, level: i32, node: usize): void {
  const limit = f32x4.splat(list.headLimit);
  let sums = f32x4.splat(0);
  let box = nodeAt(level, node);
  for (let query = queryHead, end = query + (headWidth << 4); query < end; query += 64) {
    const first = addSquare(addSquare(sums, gapTo(box, query)), gapTo(box + 32, query + 16));
    const third = gapTo(box + 64, query + 32);
    sums = f32x4.add(first, addSquare(f32x4.mul(third, third), gapTo(box + 96, query + 48)));
    box += 128;
    workLeft -= 8;
    if (headWidth > NARROW && !v128.any_true(f32x4.le(sums, limit))) return;
  }
  // Non-negative floats sort as integers do, so the last two bits can carry the child's number.
  let keys = v128.or(v128.and(sums, i32x4.splat(~3)), i32x4(0, 1, 2, 3));
  while (true) {
    let least = i32x4.min_s(keys, v128.shuffle<i32>(keys, keys, 2, 3, 0, 1));
    least = i32x4.min_s(least, v128.shuffle<i32>(least, least, 1, 0, 3, 2));
    const key = i32x4.extract_lane(least, 0);
    if ((key & ~3) > reinterpret<i32>(list.headLimit) || workLeft < 0) return;
    const child = (node << 2) + (key & 3);
    if (level === 0) scanLeaf(list, child);
    else scanNode(list, level - 1, child);
    keys = v128.or(keys, i32x4.shr_u(i32x4.eq(keys, least), 1));
  }
}

/** Returns how much of the work allowed is left, which is negative if it gave up. */
export function searchTree(list: Shortlist, mostWork: f64): f64 {
  workLeft = <i64>min(mostWork, f64.MAX_SAFE_INTEGER);
  const cell = firstCellOf(load<u32>(slotOf + (list.point << 2)));
  for (let j: usize = 0; j < headWidth; j++) v128.store(queryHead + (j << 4), v128.load32_splat(cell + (j << 6)));
  scanNode(list, levels - 1, 0);
  return <f64>workLeft;
}

/** A point is within the limit only if its product (its dot product with the query, less its half square) reaches this. */
function leastProduct(list: Shortlist): f32 {
  return load<f32>(halfSquares + (list.point << 2)) - list.headLimit / 2;
}

// The peaks being scanned: for each tile, query and group, the largest product of the group's points.
let groupCount: u32 = 0;
let tileCount: u32 = 0;
let tileBytes: usize = 0;
let firstPoint: u32 = 0;
let endPoint: u32 = 0;

/** A tile has `groups` × 16 consecutive points, and a group has every `groups`-th of them. */
export function beginPeaks(groups: u32, tiles: u32, queries: u32, first: u32, end: u32): void {
  groupCount = groups;
  tileCount = tiles;
  tileBytes = (queries * groups) << 2;
  firstPoint = first;
  endPoint = end;
}

function highestPeak(peaks: usize): f32 {
  let highest = f32x4.splat(-Infinity);
  for (let tile: u32 = 0; tile < tileCount; tile++, peaks += tileBytes) {
    for (let at: usize = 0; at < groupCount << 2; at += 16) highest = f32x4.pmax(highest, v128.load(peaks + at));
  }
  highest = f32x4.pmax(highest, v128.shuffle<f32>(highest, highest, 2, 3, 0, 1));
  return max(f32x4.extract_lane(highest, 0), f32x4.extract_lane(highest, 1));
}

/** Considers the points of each group whose peak reaches `floor` and the list's limit, and strikes that peak out. */
function openGroups(list: Shortlist, peaks: usize, floor: f32): void {
  let least = f32x4.splat(max(floor, leastProduct(list)));
  for (let tile: u32 = 0; tile < tileCount; tile++, peaks += tileBytes) {
    const start = firstPoint + ((tile * groupCount) << 4);
    const end = min(start + (groupCount << 4), endPoint);
    for (let four: u32 = 0; four < groupCount; four += 4) {
      for (let lanes = i32x4.bitmask(f32x4.ge(v128.load(peaks + (four << 2)), least)); lanes !== 0; lanes &= lanes - 1) {
        const group = four + ctz(lanes);
        store<f32>(peaks + (group << 2), -Infinity);
        for (let point = start + group; point < end; point += groupCount) consider(list, point);
        if (list.failure !== 0) return;
        least = f32x4.splat(max(floor, leastProduct(list)));
      }
    }
  }
}

/** Opens the highest groups first, which tightens the limit so far that few others have to be opened. */
export function scanPeaks(list: Shortlist, query: u32): void {
  const peaks = products + ((query * groupCount) << 2);
  for (let round: u32 = 0; round < min(list.need, MOST_ROUNDS) && list.failure === 0; round++) {
    const highest = highestPeak(peaks);
    if (highest < leastProduct(list)) return;
    openGroups(list, peaks, highest);
  }
  if (list.failure === 0) openGroups(list, peaks, -Infinity);
}

/** Works inwards from the outermost point, until the triangle inequality rules out the rest. */
export function scanFarthest(list: Shortlist, pointCount: usize): void {
  const categorical = <f64>categoricalCount * mismatchPenalty();
  const allowance = 1 + 4 * relativeError();
  for (let i: usize = 0; i < pointCount; i++) {
    const point = load<u32>(byNorm + (i << 2));
    const span = list.norm + load<f32>(norms + (point << 2));
    if (-(span * span + categorical) * allowance > list.limit) return;
    consider(list, point);
  }
}
