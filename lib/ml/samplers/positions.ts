import quickselect from "quickselect";
import { range, sharedInts, sum } from "../arrays.ts";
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

/** Each value of the pool, as many times over as its count says. */
export function repeatEach(pool: Int32Array, counts: Int32Array): Int32Array {
  const repeated = sharedInts(sum(counts));
  for (let i = 0, filled = 0; i < pool.length; i++)
    for (let left = counts[i]; left > 0; left--) repeated[filled++] = pool[i];
  return repeated;
}

/** The draws come in the pool's order, so that whatever reads their rows goes through memory once. */
export function drawWithReplacement(pool: Int32Array, count: number, random: Random): Int32Array {
  const counts = new Int32Array(pool.length);
  for (let i = 0; i < count; i++) counts[randomBelow(pool.length, random)]++;
  return repeatEach(pool, counts);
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

/** The indices of the `count` lowest scores, with ties going to the lower index. */
export function lowest(scores: Float64Array, count: number): Int32Array {
  if (count >= scores.length) return range(scores.length);
  const arranged = scores.slice();
  // It only indexes, so a typed array serves, whatever its types say.
  quickselect(arranged as unknown as number[], count - 1);
  const cutoff = arranged[count - 1];
  let placesAtCutoff = 0;
  for (let i = 0; i < count; i++) if (arranged[i] === cutoff) placesAtCutoff++;
  const indices = new Int32Array(count);
  for (let i = 0, filled = 0; i < scores.length; i++) {
    if (scores[i] < cutoff || (scores[i] === cutoff && placesAtCutoff-- > 0)) indices[filled++] = i;
  }
  return indices;
}
