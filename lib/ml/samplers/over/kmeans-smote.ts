import { z } from "zod";
import { countByClass, gather, positionsByClass, range, sum } from "../../arrays.ts";
import { type SquaredDistance, squaredDistance } from "../../neighbours/distance.ts";
import { deriveSeed, type Random, seededRandom, shuffle } from "../../random.ts";
import { rowCount } from "../../table/rows.ts";
import { kMeans, nearestCentres } from "../clustering/k-means.ts";
import { neighbourCount, target } from "../parameters.ts";
import { drawWithoutReplacement, drawWithReplacement } from "../positions.ts";
import { apportion } from "./apportion.ts";
import { interpolate, type Seeding } from "./interpolation.ts";
import { defineOversampler } from "./oversampler.ts";

/** Centres are fitted on a sample of this many rows for each cluster. */
const FITTED_ROWS_PER_CLUSTER = 1024;
/** A cluster's mean distance is taken over about this many pairs, or over all if they are fewer. */
const MEASURED_PAIRS = 8192;

/**
 * Douzas, Bacao and Last (2018), with imbalanced-learn's threshold and exponent. Costs a k-means on a sample, and
 * SMOTE's search within each cluster. Shares are rounded so that the total is exact, and where no cluster passes the
 * threshold, it is waived.
 */
export const kmeansSmote = defineOversampler({
  kind: "kmeansSmote",
  summary: "SMOTE within the k-means clusters where a class is strong, with more rows for the sparser ones.",
  version: 1,
  parameters: z.strictObject({
    k: neighbourCount(2, "How many of a row's nearest classmates in its cluster can be its partner."),
    clusters: z.int().min(1).max(10_000).default(8).describe("How many clusters all rows are cut into."),
    minClassShare: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe("The share of a cluster that a class must hold to grow in it; by default, half its share of new rows."),
    densityExponent: z
      .number()
      .min(0)
      .optional()
      .describe("The power of mean distance in a cluster's weight; by default it grows with the class's rows there."),
    target,
  }),
  async grow(rows, shortfalls, { clusters, minClassShare, densityExponent }, context) {
    const count = rowCount(rows);
    const clusterCount = Math.min(clusters, count);
    const random = seededRandom(deriveSeed(context.seed, "clusters"));
    const fitted = Math.min(count, FITTED_ROWS_PER_CLUSTER * clusterCount);
    const positions = drawWithoutReplacement(range(count), fitted, random).sort();
    const clustering = await kMeans(rows, { positions, clusterCount, random }, context.threads);
    const clusterOf = await nearestCentres(rows, clustering, context.threads);
    const sizes = countByClass(clusterOf, clusterCount);
    const distance = squaredDistance(rows);
    const totalWanted = sum(shortfalls.map(({ wanted }) => wanted));

    const seedings = shortfalls.flatMap((shortfall): Seeding[] => {
      const { name, members, wanted, k } = shortfall;
      const groups = positionsByClass(gather(clusterOf, members), clusterCount).map((at) => gather(members, at));
      const threshold = clusterCount === 1 ? 0 : (minClassShare ?? wanted / totalWanted / 2);
      let chosen = groups.filter(({ length }, cluster) => length > k && length / sizes[cluster] >= threshold);
      if (chosen.length === 0) {
        chosen = groups.filter(({ length }) => length > k);
        const cause = `No cluster has over ${k} rows of class "${name}" at a share of ${threshold.toPrecision(2)} or more`;
        const place = chosen.length > 0 ? `every cluster with over ${k} of them` : "the whole class";
        context.warn(`${cause}, so kmeansSmote draws from ${place}.`);
        if (chosen.length === 0) chosen = [members];
      }
      const logs = Float64Array.from(chosen, (group) => logSparsity(group, distance, densityExponent, random));
      const top = Math.max(...logs);
      const weights = logs.map((log) => (log === top ? 1 : Math.exp(log - top)));
      return Array.from(apportion(weights, wanted, random), (share, g) => ({
        shortfall,
        parents: drawWithReplacement(chosen[g], share, random),
        among: chosen[g],
      }));
    });
    return interpolate(rows, seedings, context);
  },
});

/** The logarithm of meanDistance^exponent / rows, since the power itself overflows. */
function logSparsity(
  group: Int32Array,
  distance: SquaredDistance,
  exponent: number | undefined,
  random: Random,
): number {
  const count = group.length;
  const power = exponent ?? 0.16 * (Math.log(count) / Math.log(1.6)) ** 1.8;
  if (power === 0 || count === 1) return -Math.log(count);
  // Pairing each row with its successors on a shuffled ring uses all rows equally, which steadies the mean.
  const ring = shuffle(group.slice(), random);
  const successors = Math.min(count - 1, Math.ceil(MEASURED_PAIRS / count));
  let total = 0;
  for (let i = 0; i < count; i++) {
    for (let step = 1; step <= successors; step++) total += Math.sqrt(distance(ring[i], ring[(i + step) % count]));
  }
  return power * Math.log(total / (count * successors)) - Math.log(count);
}
