import { sum } from "../../arrays.ts";
import { type Random, shuffle } from "../../random.ts";

/** Whole shares in proportion to the weights that add up to `total`, by largest remainder with ties drawn at random. */
export function apportion(weights: Int32Array | Float64Array, total: number, random: Random): Int32Array {
  const scale = total / sum(weights);
  const shares = new Int32Array(weights.length);
  const remainders = new Float64Array(weights.length);
  let left = total;
  for (let i = 0; i < weights.length; i++) {
    shares[i] = Math.floor(weights[i] * scale);
    remainders[i] = weights[i] * scale - shares[i];
    left -= shares[i];
  }
  if (left === 0) return shares;
  const cutoff = remainders.toSorted()[weights.length - left];
  const tied: number[] = [];
  for (let i = 0; i < weights.length; i++) {
    if (remainders[i] === cutoff) tied.push(i);
    if (remainders[i] > cutoff) {
      shares[i]++;
      left--;
    }
  }
  for (const i of shuffle(Int32Array.from(tied), random).subarray(0, left)) shares[i]++;
  return shares;
}
