import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { range, sharedFloats, sharedInts, where } from "#lib/ml/arrays";
import { squaredDistance } from "#lib/ml/neighbours/distance";
import { createGrowingIndex } from "#lib/ml/neighbours/growing";
import { farthest, nearest } from "#lib/ml/neighbours/search";
import { randomBelow, seededRandom } from "#lib/ml/random";
import { extend, rowCount, rowsOf } from "#lib/ml/table/rows";
import { contextOf, gaussian, tableOf } from "../support/tables";

const threadsOf = (count = 1) => contextOf({ threads: count }).threads;
const rowsFrom = (cells, scale: "none" | "standard" = "none") =>
  rowsOf(
    tableOf(
      cells,
      cells.map(() => 0),
    ),
    scale,
  );
const column = (...values) => rowsFrom(values.map((value) => [value]));

/** Each makes one row of `width` cells. */
const shapes = {
  noise: (random, width) => Array.from({ length: width }, () => gaussian(random)),
  "a curve": (random, width) => {
    const along = 10 * random();
    return Array.from({ length: width }, (_, j) => Math.sin(along + j / 9) + 1e-3 * gaussian(random));
  },
  "a lattice": (random, width) => Array.from({ length: width }, () => randomBelow(3, random) / 10),
  "heavy duplicates": (random, width) => Array(width).fill(random() < 0.9 ? 1 : randomBelow(40, random)),
  "constant columns": (random, width) => Array.from({ length: width }, (_, j) => (j % 3 === 1 ? random() : 7)),
  "a huge offset": (random, width) => Array.from({ length: width }, () => 1e15 + 50 * random()),
  "mixed magnitudes": (random, width) =>
    Array.from({ length: width }, (_, j) => (j === 0 ? 1e9 * randomBelow(3, random) : 1e-3 * random())),
  "every magnitude": (random, width) => {
    const size = 10 ** (random() < 0.5 ? 340 * random() - 170 : -170 * random());
    return Array.from({ length: width }, () => size * gaussian(random));
  },
  "rare outliers": (random, width) => Array.from({ length: width }, () => (random() < 0.003 ? 3e38 : random())),
  "saturated softmax": (random, width) => {
    const [top, margin] = [randomBelow(Math.min(width, 3), random), 70 * random()];
    const powers = Array.from({ length: width }, (_, j) => Math.exp(j === top ? 0 : gaussian(random) - margin));
    const total = powers.reduce((a, b) => a + b);
    return powers.map((power) => power / total);
  },
  categories: (random, width) =>
    Array.from({ length: width }, (_, j) => (random() < 0.1 ? null : `c${randomBelow(j === 1 ? 500 : 3, random)}`)),
  "mixed columns with gaps": (random, width) =>
    Array.from({ length: width }, (_, j) => {
      if (random() < 0.1) return null;
      return j % 7 === 1 ? `c${randomBelow(j === 1 ? 50 : 2, random)}` : gaussian(random);
    }),
};

function generate(shape, count, width, seed = 1, scale: "none" | "standard" = "none") {
  const random = seededRandom(seed);
  return rowsFrom(
    Array.from({ length: count }, () => shapes[shape](random, width)),
    scale,
  );
}

function bestByComparingAll(distance, query, among, k, sign = 1) {
  return Array.from<number>(among)
    .filter((position) => position !== query)
    .map((position) => ({ position, squared: distance(query, position) }))
    .sort((a, b) => (a.squared === b.squared ? a.position - b.position : sign * (a.squared - b.squared)))
    .slice(0, k);
}

/** Checks up to `checked` of the queries, evenly spread. */
async function expectExact(search, { sign = 1, threads = 1, checked = 40 } = {}) {
  const found = await (sign > 0 ? nearest : farthest)(search, threadsOf(threads));
  const { rows, k, of = range(rowCount(rows)), among = range(rowCount(rows)) } = search;
  const distance = squaredDistance(rows, search.mismatch);
  expect(found.positions.length).toBe(of.length * k);
  for (let i = 0; i < of.length; i += Math.ceil(of.length / checked)) {
    const best = bestByComparingAll(distance, of[i], among, k, sign);
    const ofQuery = (values) => values && Array.from(values.subarray(i * k, (i + 1) * k));
    expect(ofQuery(found.positions), `query ${of[i]}`).toEqual(best.map(({ position }) => position));
    expect(ofQuery(found.squaredDistances)).toEqual(search.distances ? best.map(({ squared }) => squared) : undefined);
  }
  return found;
}

describe("distance", () => {
  test("adds squared differences in the encoding's units, after filling gaps with the mean", () => {
    const cells = [
      [0, 10],
      [4, 16],
      [null, 13],
    ];
    expect(squaredDistance(rowsFrom(cells))(0, 1)).toBe(16 + 36);
    expect(squaredDistance(rowsFrom(cells))(2, 0)).toBe(4 + 9);
    expect(squaredDistance(rowsFrom(cells, "standard"))(0, 1)).toBeCloseTo(16 / 4 + 36 / 6, 12);
  });

  test("charges for each differing category, and counts a missing one as its own", () => {
    const rows = rowsFrom([
      ["a", "x", 0],
      ["z", "y", 1],
      [null, "x", 0],
      [null, "x", 0],
    ]);
    expect([1, 2].map((other) => squaredDistance(rows)(0, other))).toEqual([5, 2]);
    expect(squaredDistance(rows)(2, 3)).toBe(0);
    expect(squaredDistance(rows, 0.25)(0, 1)).toBe(1.5);
  });
});

describe("search", () => {
  test("ranks by distance, then by position", async () => {
    const search = { rows: column(0, 2, -2, 5), k: 2, distances: true };
    const near = await nearest(search, threadsOf());
    expect(Array.from(near.positions)).toEqual([1, 2, 0, 3, 0, 1, 1, 0]);
    expect(Array.from(near.squaredDistances!)).toEqual([4, 4, 4, 9, 4, 16, 9, 25]);
    expect(Array.from((await farthest(search, threadsOf())).positions)).toEqual([3, 1, 2, 3, 3, 1, 2, 0]);
  });

  test("makes duplicates each other's neighbours, never their own", async () => {
    expect(Array.from((await nearest({ rows: column(0, 0, 9), k: 1 }, threadsOf())).positions)).toEqual([1, 0, 0]);
  });

  test("refuses a k beyond the rows that a query can choose from", async () => {
    const search = { rows: column(0, 1, 2), k: 2, among: Int32Array.of(0, 1) };
    await expect(nearest(search, threadsOf())).rejects.toThrow("k is 2");
    await expectExact({ ...search, of: Int32Array.of(2) });
  });

  test("agrees with comparing all pairs on any small search", async () => {
    const searches = fc.record({
      shape: fc.constantFrom(...Object.keys(shapes)),
      count: fc.oneof(fc.integer({ min: 2, max: 20 }), fc.integer({ min: 2, max: 400 })),
      width: fc.oneof(fc.integer({ min: 1, max: 5 }), fc.integer({ min: 1, max: 70 })),
      k: fc.constantFrom(1, 3, 5, 300),
      scale: fc.constantFrom("none" as const, "standard" as const),
      mismatch: fc.constantFrom(undefined, 0, 1e-9, 1e20),
      sign: fc.constantFrom(1, 1, -1),
      distances: fc.boolean(),
      isPartial: fc.boolean(),
      seed: fc.nat(),
    });
    const property = fc.asyncProperty(
      searches,
      async ({ shape, count, width, scale, seed, sign, isPartial, ...rest }) => {
        const random = seededRandom(seed);
        const among = where(count, (position) => !isPartial || position < 2 || random() < 0.6);
        const of = isPartial ? Int32Array.from({ length: count >> 1 }, () => randomBelow(count, random)) : among;
        const rows = generate(shape, count, width, seed, scale);
        await expectExact({ ...rest, rows, of, among, k: Math.min(rest.k, among.length - 1) }, { sign, checked: 20 });
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 250 });
  });

  test.each(Object.keys(shapes))("is exact on %s, and the same on any number of threads", async (shape) => {
    const search = { rows: generate(shape, shape === "every magnitude" ? 1500 : 7000, 6), k: 4 };
    const { positions } = await expectExact(search, { threads: 3, checked: 25 });
    expect(
      Buffer.compare(
        new Uint8Array(positions.buffer),
        new Uint8Array((await nearest(search, threadsOf())).positions.buffer),
      ),
    ).toBe(0);
  });

  test.each(["noise", "a lattice", "mixed columns with gaps", "rare outliers"])(
    "is exact on wide %s, where pruning fails",
    async (shape) => {
      await expectExact({ rows: generate(shape, 4500, 64), k: 3 }, { threads: 2, checked: 30 });
    },
  );

  test("is exact where matrix products take several rounds of tiles", async () => {
    const of = Int32Array.from({ length: 1500 }, (_, i) => 11 * i);
    await expectExact({ rows: generate("noise", 17_777, 48), of, k: 5 }, { threads: 2, checked: 60 });
  });

  test("is exact with thousands of columns", async () => {
    await expectExact({ rows: generate("a curve", 250, 3000), k: 3 }, { checked: 10 });
  });

  test("searches interpolated rows", async () => {
    const random = seededRandom(2);
    const draws = () => sharedInts(3000).map(() => randomBelow(5, random));
    const gap = sharedFloats(3000).map(random);
    const made = { parent: draws(), partner: draws(), gap, storedColumns: sharedInts(0), stored: new Float64Array() };
    await expectExact({ rows: extend(generate("noise", 200, 30), made, sharedInts(3000)), k: 3 }, { threads: 2 });
  });

  test("compares 20,000 categories by their codes", async () => {
    const rows = rowsFrom(Array.from({ length: 20_000 }, (_, i) => [`c${i}`]));
    const { positions } = await nearest({ rows, k: 2, of: Int32Array.of(0, 1, 19_999) }, threadsOf());
    expect(Array.from(positions)).toEqual([1, 2, 0, 2, 0, 1]);
  });

  test("settles more ties than a shortlist holds", async () => {
    const rows = rowsFrom(Array.from({ length: 70_000 }, (_, i) => [i === 0 ? 1 : 0, (i % 7919) * 1e-12 + i * 1e-17]));
    await expectExact({ rows, k: 2, of: Int32Array.of(0) });
  });

  // Comparing all pairs of these would take far longer than a test may.
  test.each(["heavy duplicates", "saturated softmax", "mixed magnitudes"])(
    "copes with 100,000 rows of %s",
    async (shape) => {
      await expectExact({ rows: generate(shape, 100_000, 4), k: 3 }, { threads: 2, checked: 3 });
    },
  );

  test.each([1, -1])("splits a search that does not fit in one memory (sign %i)", async (sign) => {
    const rows = generate("a lattice", 900, 5);
    await expectExact({ rows, k: 4, distances: true, mostBytes: 60_000 }, { sign });
    await expect(nearest({ rows, k: 4, mostBytes: 1 }, threadsOf())).rejects.toThrow("do not fit in memory");
  });

  test("gives its memory back, from idle workers too", async () => {
    const random = seededRandom(3);
    const count = 300_000;
    const ends = [sharedInts(count), sharedInts(count).fill(1)];
    const made = {
      parent: ends[0],
      partner: ends[1],
      gap: sharedFloats(count).map(random),
      storedColumns: sharedInts(0),
      stored: new Float64Array(),
    };
    const rows = extend(generate("noise", 2, 128), made, sharedInts(count));
    await nearest({ rows, k: 1, of: Int32Array.from({ length: 100 }, (_, i) => i) }, threadsOf(2));
    const bodyBytes = count * 128 * 4;
    const held = process.memoryUsage.rss();
    await vi.waitFor(() => expect(held - process.memoryUsage.rss()).toBeGreaterThan(bodyBytes), 10_000);
  });
});

describe("growing index", () => {
  test("finds the nearest stored row other than the query", async () => {
    const index = await createGrowingIndex(column(0, 4, 2, 2, 2), range(5), threadsOf());
    expect(index.nearest(2)).toBe(-1);
    for (const position of [1, 0]) index.add(position);
    expect([0, 1, 2].map((position) => index.nearest(position))).toEqual([1, 0, 0]);
    for (const position of [4, 2, 3]) index.add(position);
    expect([0, 2, 3, 4].map((position) => index.nearest(position))).toEqual([2, 3, 2, 2]);
    index.clear();
    index.add(1);
    expect([0, 1].map((position) => index.nearest(position))).toEqual([1, -1]);
  });

  test.each(Object.keys(shapes))("stays exact as it grows on %s, whole or in parts", async (shape) => {
    const rows = generate(shape, 4000, 7);
    const distance = squaredDistance(rows);
    const random = seededRandom(4);
    const candidates = where(4000, (position) => position % 5 > 0).reverse();
    const draw = () => candidates[randomBelow(candidates.length, random)];
    for (const mostBytes of [undefined, 300_000]) {
      const index = await createGrowingIndex(rows, candidates, threadsOf(2), mostBytes);
      const stored = new Set<number>();
      for (let step = 0; step < 200; step++) {
        const [added, other] = [draw(), draw()];
        index.add(added);
        stored.add(added);
        const query = step % 4 === 0 ? added : other;
        expect(index.nearest(query)).toBe(bestByComparingAll(distance, query, stored, 1)[0]?.position ?? -1);
      }
    }
  });
});
