// Splits delimited text into columns of doubles. A cell that is no bare number or time is listed once for each
// distinct spelling in its column, for JavaScript to judge, and its double is a NaN that holds its place in the list.
import { bindPowers, MOST_EXPONENT, readNumber, readTime, shape, value } from "./csv/values";

export { MOST_EXPONENT };

const TAB = 9;
const LF = 10;
const CR = 13;
const SPACE = 32;
const QUOTE = 34;
/** A column's mode is one of these, or its decimal mark. */
const TEXT: u32 = 0;
const TIME: u32 = 1;
/** A listed spelling is five 32-bit words: its start, its end, its column, its first line and its count. */
const SPELLING_BYTES = 20;
const SHAPES_BYTES = 128;

/** A space stands for any run of spaces and tabs, and has the tab as its twin. Any other is its own. */
let delimiter: u32;
let twin: u32;
let width: u32;
let modes: usize;
let seenShapes: usize;
/** Values that may be spelt as the caller's marks for missing. */
let gaps: usize;
let gapsEnd: usize;
let cells: usize;
let mostRows: u32;
let spellings: usize;
let mostSpellings: u32;
let slots: usize;
let slotMask: u32;

/** What the last call got through. */
export let lineCount: u32 = 0;
export let rowCount: u32 = 0;
export let spellingCount: u32 = 0;

export function bindColumns(separator: u32, count: u32, modesAt: usize, shapesAt: usize, powersAt: usize): void {
  delimiter = separator;
  twin = separator === SPACE ? TAB : separator;
  width = count;
  modes = modesAt;
  seenShapes = shapesAt;
  memory.fill(seenShapes, 0, width * SHAPES_BYTES);
  bindPowers(powersAt);
}

export function bindGaps(at: usize, count: u32): void {
  gaps = at;
  gapsEnd = at + (count << 3);
}

/** `slotCount` is a power of two, and more than `listLength`. */
export function bindOutput(at: usize, rows: u32, listAt: usize, listLength: u32, slotsAt: usize, slotCount: u32): void {
  cells = at;
  mostRows = rows;
  spellings = listAt;
  mostSpellings = listLength;
  slots = slotsAt;
  slotMask = slotCount - 1;
}

/* @inline */ function isPadding(byte: u32): bool {
  return byte === SPACE || (byte === TAB && delimiter !== TAB);
}

/* @inline */ function endsField(byte: u32): bool {
  return byte === delimiter || byte === twin || byte === LF || byte === CR;
}

/* @inline */ function endsLine(at: usize): bool {
  return load<u8>(at) === LF || (load<u8>(at) === CR && load<u8>(at, 1) !== LF);
}

/* @inline */ function pastPadding(from: usize): usize {
  let at = from;
  while (isPadding(load<u8>(at))) at++;
  return at;
}

function startsField(quoteAt: usize): bool {
  let at = quoteAt - 1;
  while (delimiter !== SPACE && isPadding(load<u8>(at))) at--;
  return endsField(load<u8>(at));
}

/** Where the last whole record ends. A line feed must lie before `from`. */
export function cut(from: usize, to: usize): usize {
  let end = from;
  let lines: u32 = 0;
  let isQuoted = false;
  let closedAt: usize = 0;
  lineCount = 0;
  for (let base = from; base < to; base += 16) {
    const bytes = v128.load(base);
    const breaks = v128.or(i8x16.eq(bytes, i8x16.splat(<i8>LF)), i8x16.eq(bytes, i8x16.splat(<i8>CR)));
    for (let found = i8x16.bitmask(v128.or(breaks, i8x16.eq(bytes, i8x16.splat(<i8>QUOTE)))); found; found &= found - 1) {
      const at = base + ctz(found);
      if (at >= to) break;
      if (load<u8>(at) === QUOTE) {
        if (isQuoted) closedAt = at;
        isQuoted = !isQuoted && (closedAt === at - 1 || startsField(at));
      } else if (endsLine(at)) {
        lines++;
        if (isQuoted) continue;
        end = at + 1;
        lineCount = lines;
      }
    }
  }
  return end;
}

/** Where the line's break is, if only empty fields lie before it. Otherwise 0. */
function pastBlanks(from: usize): usize {
  for (let at = from; ; at++) {
    at = pastPadding(at);
    if (load<u16>(at) === QUOTE * 257) at = pastPadding(at + 2);
    const byte = <u32>load<u8>(at);
    if (byte !== delimiter) return endsField(byte) ? at : 0;
  }
  return 0;
}

function fieldEnd(from: usize): usize {
  let at = pastPadding(from);
  while (load<u8>(at) === QUOTE) {
    for (at++; load<u8>(at) !== QUOTE; at++) if (endsLine(at)) lineCount++;
    at++;
  }
  while (!endsField(load<u8>(at))) at++;
  return at;
}

/** Lists the field, or counts it if it is listed, and returns its end. */
function intern(from: usize, column: u32, line: u32, cell: usize): usize {
  const to = fieldEnd(from);
  const length = <u32>(to - from);
  let hash = <u64>column;
  for (let at = from; at < to; at += 8) {
    const word = load<u64>(at) << (8 * (8 - min(to - at, 8)));
    hash = (hash ^ (hash >> 29) ^ word) * 0x9e3779b97f4a7c15;
  }
  for (let slot = <u32>(((hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15) >> 40); ; slot++) {
    const slotAt = slots + ((slot & slotMask) << 2);
    const isNew = load<u32>(slotAt) === 0;
    if (isNew) store<u32>(slotAt, ++spellingCount);
    const index = load<u32>(slotAt) - 1;
    const entry = spellings + index * SPELLING_BYTES;
    if (isNew) {
      store<u32>(entry, from);
      store<u32>(entry, to, 4);
      store<u32>(entry, column, 8);
      store<u32>(entry, line, 12);
      store<u32>(entry, 0, 16);
    } else {
      const start = load<u32>(entry);
      if (load<u32>(entry, 8) !== column || load<u32>(entry, 4) - start !== length) continue;
      if (memory.compare(start, from, length) !== 0) continue;
    }
    store<u32>(entry, load<u32>(entry, 16) + 1, 16);
    store<u64>(cell, 0x7ff8000000000000 | <u64>index);
    return to;
  }
  return 0;
}

/** Reads a value with spaces or quotes around it, or a time. Returns the field's end, or 0. */
function readWrapped(from: usize, mode: u32): usize {
  let at = pastPadding(from);
  const isQuoted = load<u8>(at) === QUOTE;
  if (isQuoted) at++;
  // Outside quotes, the delimiter is no decimal mark, and joins no date to a time.
  if (mode === TIME) at = readTime(at, isQuoted || delimiter !== SPACE);
  else at = readNumber(at, mode === delimiter && !isQuoted ? 256 : mode);
  if (at === 0 || (isQuoted && load<u8>(at++) !== QUOTE)) return 0;
  if (delimiter !== SPACE) at = pastPadding(at);
  return endsField(load<u8>(at)) ? at : 0;
}

/** Whether JavaScript can do without the value just read: it has seen its shape in the column, and it is no gap. */
/* @inline */ function isRoutine(column: u32): bool {
  for (let at = gaps; at < gapsEnd; at += 8) if (load<f64>(at) === value) return false;
  const at = seenShapes + column * SHAPES_BYTES + (shape >> 3);
  const bit = 1 << (shape & 7);
  if (load<u8>(at) & bit) return true;
  store<u8>(at, load<u8>(at) | bit);
  return false;
}

/** Returns where the record's line break is, or 0 if it has too few or too many fields. */
/* @inline */ function splitRecord(from: usize, firstCell: usize): usize {
  const line = lineCount;
  const separator = delimiter;
  const columnBytes = mostRows << 3;
  let at = from;
  let cell = firstCell;
  for (let column: u32 = 0; ; cell += columnBytes) {
    if (separator === SPACE) {
      at = pastPadding(at);
      if (endsField(load<u8>(at))) return 0;
    }
    const mode = <u32>load<u8>(modes + column);
    let end: usize = 0;
    if (mode > TIME && mode !== separator) end = readNumber(at, mode);
    if (end === 0 || !endsField(load<u8>(end))) end = mode === TEXT ? 0 : readWrapped(at, mode);
    if (end !== 0 && isRoutine(column)) store<f64>(cell, value);
    else end = intern(at, column, line, cell);
    if (++column === width) return pastBlanks(end);
    if (<u32>load<u8>(end) !== separator && <u32>load<u8>(end) !== twin) return 0;
    at = end + 1;
  }
  return 0;
}

/** Splits whole records, which `cut` has found, until the output is full. Returns where it stopped, or 0 if ragged. */
export function split(from: usize, to: usize): usize {
  lineCount = rowCount = spellingCount = 0;
  memory.fill(slots, 0, (slotMask + 1) << 2);
  let at = from;
  while (at < to && rowCount < mostRows && spellingCount + width <= mostSpellings) {
    let end = pastBlanks(at);
    if (end === 0) end = splitRecord(at, cells + (rowCount++ << 3));
    if (end === 0) return 0;
    at = end + (endsLine(end) ? 1 : 2);
    lineCount++;
  }
  return at;
}
