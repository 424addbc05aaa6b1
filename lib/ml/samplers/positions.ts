import { sharedInts, sum } from "../arrays.ts";
import { type Random, randomBelow } from "../random.ts";

export function concatenate(parts: Int32Array[]): Int32Array {
  const whole = sharedInts(sum(parts.map(({ length }) => length)));
  let filled = 0;
  for (const part of parts) {
    whole.set(part, filled);
    filled += part.length;
  }
  return whole;
}

/** The positions below `length` that occur in any of the lists, ascending and once each. */
export function distinct(length: number, lists: Int32Array[]): Int32Array {
  const marks = new Uint8Array(length);
  for (const list of lists) for (let i = 0; i < list.length; i++) marks[list[i]] = 1;
  return marked(marks);
}

/** The positions whose mark is 1 and not 0, ascending. */
export function marked(marks: Uint8Array): Int32Array {
  let count = 0;
  for (let i = 0; i < marks.length; i++) count += marks[i];
  const positions = sharedInts(count);
  for (let i = 0, filled = 0; filled < count; i++) {
    positions[filled] = i;
    filled += marks[i];
  }
  return positions;
}

/** For each position below `length` that is in the list, its index there. */
export function indexOfEach(length: number, list: Int32Array): Int32Array {
  const indices = new Int32Array(length);
  for (let i = 0; i < list.length; i++) indices[list[i]] = i;
  return indices;
}

export function drawWithReplacement(pool: Int32Array, count: number, random: Random): Int32Array {
  const drawn = new Int32Array(count);
  for (let i = 0; i < count; i++) drawn[i] = pool[randomBelow(pool.length, random)];
  return drawn;
}

/** The first `count` steps of a Fisher–Yates shuffle. */
export function drawWithoutReplacement(pool: Int32Array, count: number, random: Random): Int32Array {
  const values = pool.slice();
  for (let i = 0; i < count; i++) {
    const j = i + randomBelow(values.length - i, random);
    const held = values[i];
    values[i] = values[j];
    values[j] = held;
  }
  return values.subarray(0, count);
}
