// A k-d tree (Friedman, Bentley and Finkel, 1977) without pointers. Median splits sort the heads into slots; 16 slots
// make a leaf, held column by column; a node holds the bounding boxes of four leaves or nodes, also column by column.
// Boxes cover only the slots that have been stored, so the same tree can grow.
import { boxes, heads, headWidth, leafCopy, levels, levelStarts, pointAt, slotOf, storedLanes } from "./layout";

const SAMPLED_SLOTS: usize = 24;

export function leafAt(leaf: usize): usize {
  return heads + leaf * (headWidth << 6);
}

export function nodeAt(level: i32, node: usize): usize {
  return boxes + (load<usize>(levelStarts + (level << 2)) + node) * (headWidth << 5);
}

export function firstCellOf(slot: usize): usize {
  return leafAt(slot >> 4) + ((slot & 15) << 2);
}

/** The byte offset of the head column that varies most in a sample of the slots. */
function widestColumn(from: usize, to: usize): usize {
  const headBytes = headWidth << 2;
  const step = ((to - from) / SAMPLED_SLOTS + 1) * headBytes;
  const first = heads + from * headBytes;
  const end = heads + to * headBytes;
  let widest: usize = 0;
  let largest: f32 = -1;
  for (let column: usize = 0; column < headBytes; column += 16) {
    const origin = v128.load(first + column);
    let sums = f32x4.splat(0);
    let squares = sums;
    let count: f32 = 0;
    for (let at = first; at < end; at += step) {
      const offset = f32x4.sub(v128.load(at + column), origin);
      sums = f32x4.add(sums, offset);
      squares = f32x4.add(squares, f32x4.mul(offset, offset));
      count++;
    }
    v128.store(leafCopy, f32x4.sub(squares, f32x4.mul(sums, f32x4.div(sums, f32x4.splat(count)))));
    for (let lane: usize = 0; lane < 16; lane += 4) {
      const spread = load<f32>(leafCopy + lane);
      widest = select(column + lane, widest, spread > largest);
      largest = select(spread, largest, spread > largest);
    }
  }
  return widest;
}

function swapSlots(a: usize, b: usize): void {
  const headBytes = headWidth << 2;
  for (let left = heads + a * headBytes, right = heads + b * headBytes, end = left + headBytes; left < end; left += 16) {
    const held = v128.load(left);
    v128.store(left, v128.load(right));
    v128.store(right, held);
    right += 16;
  }
  const point = load<u32>(pointAt + (a << 2));
  store<u32>(pointAt + (a << 2), load<u32>(pointAt + (b << 2)));
  store<u32>(pointAt + (b << 2), point);
}

/** Moves the slots that are lowest in the widest column below `middle`, by Hoare's selection. */
export function halveSlots(from: i32, middle: i32, to: i32): void {
  const headBytes = headWidth << 2;
  const keys = heads + widestColumn(from, to);
  let draw = <u32>middle;
  for (let low = from, high = to - 1; low < high; ) {
    draw = draw * 1664525 + 1013904223;
    const pivot = load<f32>(keys + <usize>(low + <i32>((<u64>draw * <u64>(high - low + 1)) >> 32)) * headBytes);
    let left = low;
    let right = high;
    while (left <= right) {
      while (load<f32>(keys + <usize>left * headBytes) < pivot) left++;
      while (load<f32>(keys + <usize>right * headBytes) > pivot) right--;
      if (left <= right) swapSlots(left++, right--);
    }
    if (middle <= right) high = right;
    else if (middle > left) low = left;
    else return;
  }
}

/** Sorts the slots into leaves. `from` starts a leaf. */
export function arrangeSlots(from: i32, to: i32): void {
  if (to - from > 16) {
    const middle = from + (1 << (31 - clz(to - from - 1)));
    halveSlots(from, middle, to);
    arrangeSlots(from, middle);
    arrangeSlots(middle, to);
    return;
  }
  const leaf = leafAt(from >> 4);
  for (let at: usize = 0; at < headWidth << 6; at += 16) {
    v128.store(leafCopy + at, v128.load(leaf + at));
    // Unused slots lie infinitely far away.
    v128.store(leaf + at, f32x4.splat(Infinity));
  }
  let read = leafCopy;
  for (let slot = <usize>from; slot < <usize>to; slot++) {
    store<u32>(slotOf + (load<u32>(pointAt + (slot << 2)) << 2), slot);
    for (let cell = firstCellOf(slot), end = cell + (headWidth << 6); cell < end; cell += 64) {
      store<f32>(cell, load<f32>(read));
      read += 4;
    }
  }
}

export function emptyTree(leafCount: usize): void {
  for (let leaf: usize = 0; leaf < leafCount; leaf++) store<u16>(storedLanes + (leaf << 1), 0);
  for (let at = boxes, end = nodeAt(levels, 0); at < end; at += 32) {
    v128.store(at, f32x4.splat(Infinity));
    v128.store(at, f32x4.splat(-Infinity), 16);
  }
}

/** Returns whether the box had to grow. */
function widenBox(box: usize, slot: usize): bool {
  let grew = 0;
  for (let cell = firstCellOf(slot), end = cell + (headWidth << 6); cell < end; cell += 64) {
    const value = v128.load32_splat(cell);
    const low = v128.load32_splat(box);
    const high = v128.load32_splat(box, 16);
    grew |= i32x4.bitmask(v128.or(f32x4.lt(value, low), f32x4.gt(value, high)));
    v128.store32_lane(box, f32x4.pmin(low, value), 0);
    v128.store32_lane(box + 16, f32x4.pmax(high, value), 0);
    box += 32;
  }
  return grew !== 0;
}

/** Lets searches find the points in these slots. */
export function storeSlots(from: usize, to: usize): void {
  for (let slot = from; slot < to; slot++) {
    const lanes = storedLanes + ((slot >> 4) << 1);
    store<u16>(lanes, load<u16>(lanes) | (1 << (<u16>slot & 15)));
    let child = slot >> 4;
    for (let level = 0; level < levels && widenBox(nodeAt(level, child >> 2) + ((child & 3) << 2), slot); level++) {
      child >>= 2;
    }
  }
}
