import { positionsByClass, where } from "../../arrays.ts";
import type { Context } from "../../context.ts";
import { squaredDistance } from "../../neighbours/distance.ts";
import { nearest } from "../../neighbours/search.ts";
import { deriveSeed, randomBelow, seededRandom } from "../../random.ts";
import type { Cleaning } from "./cleaner.ts";

/** What the two condensing methods start from: for each edited class, a store of its rivals and one row of its own. */
export interface Condensing {
  /** Marks the first rows, and the classes that are not edited. */
  kept: Uint8Array;
  classes: { members: Int32Array; first: number }[];
  /** Whether a row is nearer to its classmate than to every rival, with ties going to the lower position. */
  isCovered(position: number, classmate: number): boolean;
}

/**
 * The rivals of a class are the rows of the smallest class; those of the smallest are all other rows. They never
 * change, so one search finds each row's nearest rival in advance.
 */
export async function startCondensing({ rows, smallest, edited }: Cleaning, context: Context): Promise<Condensing> {
  const { labels } = rows.recipe;
  const members = positionsByClass(labels, edited.length);
  const others = where(labels.length, (position) => labels[position] !== smallest);
  const rivals = new Int32Array(labels.length);
  const rivalDistances = new Float64Array(labels.length);
  const findRivals = async (of: Int32Array, among: Int32Array): Promise<void> => {
    const { positions, squaredDistances } = await nearest({ rows, k: 1, of, among, distances: true }, context.threads);
    for (let i = 0; i < of.length; i++) {
      rivals[of[i]] = positions[i];
      rivalDistances[of[i]] = squaredDistances![i];
    }
  };
  await findRivals(others, members[smallest]);
  if (edited[smallest]) await findRivals(members[smallest], others);

  const kept = new Uint8Array(labels.length);
  const classes: Condensing["classes"] = [];
  members.forEach((positions, label) => {
    if (!edited[label]) return positions.forEach((position) => (kept[position] = 1));
    const first = positions[randomBelow(positions.length, seededRandom(deriveSeed(context.seed, label)))];
    kept[first] = 1;
    classes.push({ members: positions, first });
  });
  const distance = squaredDistance(rows);
  const isCovered = (position: number, classmate: number): boolean =>
    (distance(position, classmate) - rivalDistances[position] || classmate - rivals[position]) < 0;
  return { kept, classes, isCovered };
}
