// Reads the plainest spellings of numbers and times. A reader returns where the value ends, or 0 to leave the cell to
// JavaScript, and may look 32 bytes ahead.

export let value: f64 = 0;
/** Below 1,024. Two cells of one shape tell a column's survey the same, so it needs to see only the first. */
export let shape: u32 = 0;

/** The leading 64 bits of 10^q, for q from −MOST_EXPONENT on. */
let powers: usize;
export const MOST_EXPONENT = 120;
const WHOLE_TENS = memory.data<u64>([1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000]);
const EXACT_TENS = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
  1e21, 1e22,
]);
const MONTH_DAYS = memory.data<u8>([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]);
const SPACE = 32;
const PLUS = 43;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const COLON = 58;
const LETTER_E = 69;
const LETTER_T = 84;
const LETTER_Z = 90;

export function bindPowers(at: usize): void {
  powers = at;
}

/* @inline */ function digitAt(at: usize): u32 {
  return <u32>load<u8>(at) - ZERO;
}

/* @inline */ function productHigh(a: u64, b: u64): u64 {
  const low: u64 = 0xffffffff;
  const middle = (a >> 32) * (b & low) + (((a & low) * (b & low)) >> 32);
  return (a >> 32) * (b >> 32) + (middle >> 32) + (((a & low) * (b >> 32) + (middle & low)) >> 32);
}

/**
 * The double nearest to digits × 10^exponent (Lemire, "Number parsing at a gigabyte per second", 2021). It takes one
 * product only, which is short by less than 2, and gives NaN for the 1 in 700 that lie so close to a tie.
 */
function nearest(digits: u64, exponent: i32): f64 {
  if (digits === 0) return 0;
  if (abs(exponent) > MOST_EXPONENT) return NaN;
  const zeros = clz(digits);
  const product = productHigh(digits << zeros, load<u64>(powers + ((exponent + MOST_EXPONENT) << 3)));
  const dropped = 10 + (product >> 63);
  const half = (<u64>1) << (dropped - 1);
  const rest = product & (2 * half - 1);
  if (rest === half || rest === half - 1) return NaN;
  const binaryExponent = <u64>(1075 + ((217706 * exponent) >> 16)) + dropped - zeros;
  return reinterpret<f64>((binaryExponent << 52) + (product >> dropped) + <u64>(rest > half));
}

function significantDigits(from: usize, to: usize): u32 {
  let count: u32 = 0;
  for (let at = from; at < to; at++) if (digitAt(at) < 10 && (count > 0 || digitAt(at) > 0)) count++;
  return count;
}

/** Reads such as -12.5e3, with `mark` for the point, to the value that `Number` gives. */
/* @inline */ export function readNumber(from: usize, mark: u32): usize {
  const sign = <u32>load<u8>(from);
  const isNegative = <u32>(sign === MINUS);
  const first = from + (isNegative | <u32>(sign === PLUS));
  let at = first;
  let digits: u64 = 0;
  for (let digit = digitAt(at); digit < 10; digit = digitAt(++at)) digits = digits * 10 + digit;
  const wholeCount = <u32>(at - first);
  let fractionCount: u32 = 0;
  let form: u32 = 0;
  if (<u32>load<u8>(at) === mark) {
    form = 1;
    at++;
    let count: u32;
    // Up to eight digits at a time, which saves a mispredicted branch at the end of each number.
    do {
      let word = load<u64>(at) ^ 0x3030303030303030;
      count = <u32>ctz(((word + 0x7676767676767676) | word) & 0x8080808080808080) >> 3;
      if (count === 0) break;
      word <<= 64 - 8 * count;
      word = ((word * 2561) >> 8) & 0x00ff00ff00ff00ff;
      word = ((word * 6553601) >> 16) & 0x0000ffff0000ffff;
      digits = digits * load<u64>(WHOLE_TENS + (count << 3)) + ((word * 42949672960001) >> 32);
      fractionCount += count;
      at += count;
    } while (count === 8);
  }
  const count = wholeCount + fractionCount;
  if (count - 1 >= 19 && (count - 1 >= 60 || significantDigits(first, at) > 19)) return 0;
  let exponent = -(<i32>fractionCount);
  if ((load<u8>(at) & ~32) === LETTER_E) {
    form |= 2;
    const exponentSign = load<u8>(++at);
    if (exponentSign === MINUS || exponentSign === PLUS) at++;
    const exponentAt = at;
    let written = 0;
    while (digitAt(at) < 10) written = written * 10 + digitAt(at++);
    if (at === exponentAt || at > exponentAt + 3) return 0;
    exponent += exponentSign === MINUS ? -written : written;
  }
  let size: f64;
  // Both operands are exact, so one operation rounds rightly (Clinger, 1990).
  if (digits >> 53 === 0 && <u32>-exponent <= 22) size = <f64>(<i64>digits) / load<f64>(EXACT_TENS + (-exponent << 3));
  else {
    size = nearest(digits, exponent);
    if (isNaN(size)) return 0;
    form |= <u32>(size >= 9007199254740992.0) << 2;
  }
  value = reinterpret<f64>(reinterpret<u64>(size) | (<u64>isNegative << 63));
  const hasFraction = floor(size) !== size;
  // Most measurements: the mark cannot group thousands, and nothing else about them matters.
  shape = 1023;
  if (fractionCount > 0 && fractionCount !== 3 && hasFraction) return at;
  const length = <u32>(wholeCount > 0) + <u32>(wholeCount > 1) + <u32>(wholeCount > 3);
  const spelling = <u32>(first - from) + isNegative + (length << 2) + (<u32>(digitAt(first) === 0) << 4);
  shape = form | (<u32>(fractionCount === 3) << 3) | (<u32>hasFraction << 4) | (spelling << 5);
  return at;
}

/** Two digits, or a number too large for any part of a time. */
/* @inline */ function pairAt(at: usize): u32 {
  return max(digitAt(at), digitAt(at + 1)) < 10 ? digitAt(at) * 10 + digitAt(at + 1) : 10000;
}

/** Reads 2024-01-31, with or without a time such as 12:30:00.25Z, as milliseconds since 1970. */
export function readTime(from: usize, spaceJoins: bool): usize {
  const year = pairAt(from) * 100 + pairAt(from + 2);
  const month = pairAt(from + 5);
  const day = pairAt(from + 8);
  if (load<u8>(from, 4) !== MINUS || load<u8>(from, 7) !== MINUS || year - 1 >= 9999 || month - 1 >= 12) return 0;
  const hasLeapDay = month === 2 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  if (day - 1 >= <u32>load<u8>(MONTH_DAYS + month) + <u32>hasLeapDay) return 0;
  // Years that begin in March have their leap day last.
  const years = year - <u32>(month < 3);
  const days = years * 365 + years / 4 - years / 100 + years / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day;
  let at = from + 10;
  let clockMs: f64 = 0;
  const isJoined = load<u8>(at) === LETTER_T || (spaceJoins && load<u8>(at) === SPACE);
  if (isJoined && load<u8>(at, 3) === COLON && load<u8>(at, 6) === COLON) {
    const hour = pairAt(at + 1);
    const minute = pairAt(at + 4);
    let seconds = <f64>pairAt(at + 7);
    if (hour > 23 || minute > 59 || seconds > 59) return 0;
    at += 9;
    let scale: f64 = 1;
    if (load<u8>(at) === POINT && digitAt(at + 1) < 10) {
      for (at++; digitAt(at) < 10 && scale < 1e9; scale *= 10) seconds = seconds * 10 + <f64>digitAt(at++);
    }
    if (load<u8>(at) === LETTER_Z) at++;
    clockMs = <f64>((hour * 60 + minute) * 60000) + (seconds / scale) * 1000;
  }
  const dayMs = <f64>(<i32>days - 719469) * 86400000;
  value = dayMs + clockMs;
  shape = <u32>(value !== floor(value / 86400000) * 86400000);
  return at;
}
