import { z } from "zod";
import { nearest } from "../../neighbours/search.ts";
import { cleaning, neighbourCount } from "../parameters.ts";
import { defineCleaner } from "./cleaner.ts";
import { upholds } from "./vote.ts";

/**
 * The neighbourhood cleaning rule (Laurikkala 2001). Costs one search. As in imbalanced-learn, a row of the smallest
 * class is one of the k that vote on whether its neighbours go.
 */
export const ncr = defineCleaner({
  kind: "ncr",
  summary: "ENN by plurality, which also drops the neighbours of misclassified rows of the smallest class.",
  version: 1,
  parameters: z.strictObject({
    k: neighbourCount(3, "How many neighbours vote on a row."),
    minSizeRatio: z
      .number()
      .min(0)
      .default(0.5)
      .describe("Only classes above this many times the smallest lose rows for being its neighbours."),
    ...cleaning,
  }),
  async clean({ rows, counts, smallest }, { k, minSizeRatio }, { threads }) {
    const { labels } = rows.recipe;
    const { positions } = await nearest({ rows, k }, threads);
    const kept = new Uint8Array(labels.length).fill(1);
    const ballots = new Int32Array(k);
    for (let i = 0; i < labels.length; i++) {
      for (let n = 0; n < k; n++) ballots[n] = labels[positions[i * k + n]];
      if (!upholds("plurality", labels[i], ballots, k)) kept[i] = 0;
      if (labels[i] !== smallest) continue;
      ballots[k - 1] = smallest;
      if (upholds("plurality", smallest, ballots, k)) continue;
      for (const neighbour of positions.subarray(i * k, (i + 1) * k)) {
        if (counts[labels[neighbour]] > minSizeRatio * counts[smallest]) kept[neighbour] = 0;
      }
    }
    return kept;
  },
});
