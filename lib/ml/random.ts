import { createHash } from "node:crypto";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

/** A uniform draw from [0, 1). */
export type Random = () => number;

/** A seed for one named use, so that no result depends on the order in which work is done. */
export function deriveSeed(...parts: (string | number)[]): number {
  return createHash("sha256").update(JSON.stringify(parts)).digest().readUInt32LE();
}

export function seededRandom(seed: number): Random {
  const generator = xoroshiro128plus(deriveSeed(seed) | 0);
  // The generator's first outputs mirror its seed.
  generator.jump();
  return () => uniformFloat64(generator);
}

export function randomBelow(bound: number, random: Random): number {
  return Math.floor(random() * bound);
}

/** Fisher–Yates, in place. */
export function shuffle(values: Int32Array, random: Random): Int32Array {
  for (let i = values.length - 1; i > 0; i--) {
    const j = randomBelow(i + 1, random);
    const held = values[i];
    values[i] = values[j];
    values[j] = held;
  }
  return values;
}
