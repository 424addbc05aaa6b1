// The inner loops of k-means. Points and centres are row-major float32, with the width padded by zeros to a multiple
// of 4. For the search, centres are also packed in panels of 8: 8 weights, 8 squared norms, then 8 values a column.

const PANEL: i32 = 8;
const PANEL_HEAD_BYTES: usize = 64;
const NONE: i32 = -1;

let rowBytes: usize;
let points: usize;
/** By point: its cluster (i32), its squared distance to that centre (f32), and a cluster that may suit it better (i32). */
let clusters: usize;
let distances: usize;
let rivals: usize;
/** By cluster: its centre (f32), the sum of its points (f64), and their number (i32). */
let centres: usize;
let sums: usize;
let sizes: usize;
let panels: usize;

export function bind(
  width: i32, pointsAt: usize, clustersAt: usize, distancesAt: usize, rivalsAt: usize,
  centresAt: usize, sumsAt: usize, sizesAt: usize, panelsAt: usize,
): void {
  rowBytes = <usize>width << 2;
  points = pointsAt;
  clusters = clustersAt;
  distances = distancesAt;
  rivals = rivalsAt;
  centres = centresAt;
  sums = sumsAt;
  sizes = sizesAt;
  panels = panelsAt;
}

/* @inline */ function cell(array: usize, index: i32): usize {
  return array + (<usize>index << 2);
}

/* @inline */ function rowOf(matrix: usize, index: i32): usize {
  return matrix + <usize>index * rowBytes;
}

/* @inline */ function panelOf(centre: i32): usize {
  return panels + <usize>(centre / PANEL) * (PANEL_HEAD_BYTES + rowBytes * PANEL);
}

/* @inline */ function total(lanes: v128): f32 {
  return f32x4.extract_lane(lanes, 0) + f32x4.extract_lane(lanes, 1) + f32x4.extract_lane(lanes, 2) + f32x4.extract_lane(lanes, 3);
}

function squaredNorm(row: usize): f32 {
  let squares = f32x4.splat(0);
  for (let at: usize = 0; at < rowBytes; at += 16) {
    const values = v128.load(row + at);
    squares = f32x4.add(squares, f32x4.mul(values, values));
  }
  return total(squares);
}

export function squaredDistance(point: i32, centre: i32): f32 {
  const left = rowOf(points, point);
  const right = rowOf(centres, centre);
  let squares = f32x4.splat(0);
  for (let at: usize = 0; at < rowBytes; at += 16) {
    const difference = f32x4.sub(v128.load(left + at), v128.load(right + at));
    squares = f32x4.add(squares, f32x4.mul(difference, difference));
  }
  return total(squares);
}

/** Packs centres [from, to). With `bySize`, a distance to a centre is weighted by what joining it would cost. */
export function pack(from: i32, to: i32, bySize: bool): void {
  for (let centre = from; centre < to; centre++) {
    const lane = cell(panelOf(centre), centre % PANEL);
    const row = rowOf(centres, centre);
    const size = <f32>load<i32>(cell(sizes, centre));
    store<f32>(lane, bySize ? size / (size + 1) : 1);
    store<f32>(lane, squaredNorm(row), 32);
    for (let at: usize = 0; at < rowBytes; at += 4) store<f32>(lane + at * PANEL, -2 * load<f32>(row + at), PANEL_HEAD_BYTES);
  }
  // The rest of the last panel is out of every point's reach.
  for (let centre = to; centre % PANEL !== 0; centre++) store<f32>(cell(panelOf(centre), centre % PANEL), NaN);
}

/** Notes the best of four centres that undercuts the point's bound, which is kept in `distances`. */
/* @inline */ function undercut(point: i32, firstCentre: i32, costs: v128): void {
  let lanes = i32x4.bitmask(f32x4.lt(costs, v128.load32_splat(cell(distances, point))));
  for (; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const cost = lane === 0 ? f32x4.extract_lane(costs, 0)
      : lane === 1 ? f32x4.extract_lane(costs, 1)
      : lane === 2 ? f32x4.extract_lane(costs, 2)
      : f32x4.extract_lane(costs, 3);
    if (cost >= load<f32>(cell(distances, point)) || firstCentre + lane === load<i32>(cell(clusters, point))) continue;
    store<f32>(cell(distances, point), cost);
    store<i32>(cell(rivals, point), firstCentre + lane);
  }
}

/* @inline */ function offer(point: i32, norm: f32, panel: usize, firstCentre: i32, low: v128, high: v128): void {
  const norms = f32x4.splat(norm);
  undercut(point, firstCentre, f32x4.mul(f32x4.add(low, norms), v128.load(panel)));
  undercut(point, firstCentre + 4, f32x4.mul(f32x4.add(high, norms), v128.load(panel, 16)));
}

/**
 * Finds rivals for the four points from `point` on, by |x|² − 2x·c + |c|². That form loses digits, so callers check a
 * rival by direct distance. Exported so that it is not inlined: only a function that returns gets optimised.
 */
export function findRivals(point: i32, fromCentre: i32, toCentre: i32): void {
  const stride = rowBytes;
  const first = rowOf(points, point);
  const norm0 = squaredNorm(first);
  const norm1 = squaredNorm(first + stride);
  const norm2 = squaredNorm(first + 2 * stride);
  const norm3 = squaredNorm(first + 3 * stride);
  v128.store(cell(rivals, point), i32x4.splat(NONE));
  let column = panelOf(fromCentre);
  for (let centre = fromCentre - (fromCentre % PANEL); centre < toCentre; centre += PANEL) {
    const panel = column;
    let low0 = v128.load(panel, 32), low1 = low0, low2 = low0, low3 = low0;
    let high0 = v128.load(panel, 48), high1 = high0, high2 = high0, high3 = high0;
    column += PANEL_HEAD_BYTES;
    let at = first;
    do {
      const low = v128.load(column);
      const high = v128.load(column, 16);
      let value = v128.load32_splat(at);
      low0 = f32x4.add(low0, f32x4.mul(value, low));
      high0 = f32x4.add(high0, f32x4.mul(value, high));
      value = v128.load32_splat(at + stride);
      low1 = f32x4.add(low1, f32x4.mul(value, low));
      high1 = f32x4.add(high1, f32x4.mul(value, high));
      value = v128.load32_splat(at + 2 * stride);
      low2 = f32x4.add(low2, f32x4.mul(value, low));
      high2 = f32x4.add(high2, f32x4.mul(value, high));
      value = v128.load32_splat(at + 3 * stride);
      low3 = f32x4.add(low3, f32x4.mul(value, low));
      high3 = f32x4.add(high3, f32x4.mul(value, high));
      column += 32;
      at += 4;
    } while (at < first + stride);
    offer(point, norm0, panel, centre, low0, high0);
    offer(point + 1, norm1, panel, centre, low1, high1);
    offer(point + 2, norm2, panel, centre, low2, high2);
    offer(point + 3, norm3, panel, centre, low3, high3);
  }
}

/** Gives points [from, to) to any of centres [fromCentre, toCentre) that is nearer than their own, or than none. */
export function assign(from: i32, to: i32, fromCentre: i32, toCentre: i32): void {
  for (let point = from; point < to; point++) {
    if (point % 4 === 0) findRivals(point, fromCentre, toCentre);
    const rival = load<i32>(cell(rivals, point));
    if (rival === NONE) continue;
    const own = load<i32>(cell(clusters, point));
    const toRival = squaredDistance(point, rival);
    const toOwn = own === NONE ? <f32>Infinity : squaredDistance(point, own);
    if (toRival < toOwn) store<i32>(cell(clusters, point), rival);
    store<f32>(cell(distances, point), min(toRival, toOwn));
  }
}

/** What the sum of squares would lose if the point left its cluster, whose last point never leaves. */
/* @inline */ function savingOfLeaving(cluster: i32, distance: f32): f32 {
  const size = <f32>load<i32>(cell(sizes, cluster));
  return size > 1 ? (distance * size) / (size - 1) : -Infinity;
}

/** Finds, for points [from, to), the cluster whose joining would lower the sum of squares most. Returns their sum. */
export function propose(from: i32, to: i32, centreCount: i32): f64 {
  let squares: f64 = 0;
  for (let point = from; point < to; point++) {
    const own = load<i32>(cell(clusters, point));
    const distance = squaredDistance(point, own);
    store<f32>(cell(distances, point), savingOfLeaving(own, distance));
    squares += distance;
  }
  for (let point = from; point < to; point += 4) findRivals(point, 0, centreCount);
  return squares;
}

/** Adds a point to a cluster (`change` 1) or takes it out (−1), and moves the centre to the new mean. */
export function tally(point: i32, cluster: i32, change: i32): void {
  const size = load<i32>(cell(sizes, cluster)) + change;
  store<i32>(cell(sizes, cluster), size);
  const row = rowOf(points, point);
  const centre = rowOf(centres, cluster);
  const sum = sums + <usize>cluster * rowBytes * 2;
  const sign = f64x2.splat(change);
  const share = f64x2.splat(1 / <f64>size);
  for (let at: usize = 0; at < rowBytes; at += 8) {
    const values = f64x2.promote_low_f32x4(v128.load64_zero(row + at));
    const updated = f64x2.add(v128.load(sum + 2 * at), f64x2.mul(sign, values));
    v128.store(sum + 2 * at, updated);
    v128.store64_lane(centre + at, f32x4.demote_f64x2_zero(f64x2.mul(updated, share)), 0);
  }
}

/** Makes, in order, the proposed moves of points [from, to) that still pay. Returns what the sum of squares lost. */
export function move(from: i32, to: i32): f64 {
  let gained: f64 = 0;
  for (let point = from; point < to; point++) {
    const rival = load<i32>(cell(rivals, point));
    if (rival === NONE) continue;
    const own = load<i32>(cell(clusters, point));
    const size = <f32>load<i32>(cell(sizes, rival));
    const gain = savingOfLeaving(own, squaredDistance(point, own)) - (squaredDistance(point, rival) * size) / (size + 1);
    if (!(gain > 0)) continue;
    tally(point, own, -1);
    tally(point, rival, 1);
    store<i32>(cell(clusters, point), rival);
    gained += gain;
  }
  return gained;
}
