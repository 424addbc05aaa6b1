import type { Threads } from "../../parallel/threads.ts";
import { type Random, randomBelow } from "../../random.ts";
import { assignPoints } from "./passes.ts";
import { type OpenWorkspace, openWorkspace, unassign, type Workspace } from "./workspace.ts";

/** How much one round adds to the centres. Smaller rounds mean more passes, and larger ones more refused draws. */
const ROUND_GROWTH = 0.25;
const DRAWS_PER_CENTRE = 4;

/**
 * k-means++ (Arthur and Vassilvitskii 2007): each centre is a point, drawn in proportion to its squared distance from
 * the centres so far. Leaves every point in its nearest cluster, and no cluster empty.
 *
 * Distances are brought up to date once a round. A draw on stale ones is accepted with the share of its distance that
 * the round's own centres leave, which gives the same distribution.
 */
export async function seedCentres(workspace: Workspace, random: Random, threads: Threads): Promise<void> {
  const open = openWorkspace(workspace);
  const { kernel, points, centres, clusters, distances, pointCount, centreCount, width } = open;
  const seeds: number[] = [];
  const plant = (point: number): void => {
    centres.set(points.subarray(point * width, (point + 1) * width), seeds.length * width);
    clusters[point] = seeds.length;
    // No centre undercuts this bound, so the point stays in its cluster.
    distances[point] = -Infinity;
    seeds.push(point);
  };
  unassign(open);
  plant(randomBelow(pointCount, random));
  const cumulative = new Float64Array(pointCount);
  for (let settled = 0; settled < seeds.length; ) {
    kernel.pack(settled, seeds.length, false);
    await assignPoints(workspace, settled, seeds.length, threads);
    settled = seeds.length;
    let total = 0;
    for (let i = 0; i < pointCount; i++) cumulative[i] = total += Math.max(0, distances[i]);
    const goal = Math.min(centreCount, Math.ceil(settled * (1 + ROUND_GROWTH)));
    for (let draws = DRAWS_PER_CENTRE * (goal - settled); total > 0 && draws > 0 && seeds.length < goal; draws--) {
      const point = firstAbove(cumulative, random() * total);
      if (isFartherThan(random() * distances[point], point, [settled, seeds.length], open)) plant(point);
    }
  }
  // Every point now coincides with a centre, so the remaining clusters can only be duplicates.
  for (let point = 0; seeds.length < centreCount; point++) if (distances[point] !== -Infinity) plant(point);
  // A point whose distances overflow float32 is nearest to none.
  for (let point = 0; point < pointCount; point++) clusters[point] = Math.max(0, clusters[point]);
}

function isFartherThan(distance: number, point: number, [from, to]: number[], { kernel }: OpenWorkspace): boolean {
  for (let centre = from; centre < to; centre++) if (kernel.squaredDistance(point, centre) <= distance) return false;
  return distance >= 0;
}

function firstAbove(ascending: Float64Array, value: number): number {
  let [low, high] = [0, ascending.length - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ascending[middle] > value) high = middle;
    else low = middle + 1;
  }
  return low;
}
