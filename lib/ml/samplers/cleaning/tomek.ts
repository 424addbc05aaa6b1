import { z } from "zod";
import { cleaning } from "../parameters.ts";
import { defineCleaner } from "./cleaner.ts";
import { tomekLinks } from "./tomek-links.ts";

/** Tomek (1976). Costs one search, which skips most of a class that holds half the rows. */
export const tomek = defineCleaner({
  kind: "tomek",
  summary: "Drops rows of different classes that are each other's nearest neighbour.",
  version: 1,
  parameters: z.strictObject({
    ends: z
      .enum(["both", "larger"])
      .default("both")
      .describe("Which ends of a link go, where `classes` lets them: both, or only that of the larger class."),
    ...cleaning,
  }),
  async clean({ rows, counts }, { ends }, { threads }) {
    const { labels } = rows.recipe;
    const links = await tomekLinks(rows, threads);
    const isLarger = (a: number, b: number): boolean => (counts[a] - counts[b] || a - b) > 0;
    const kept = new Uint8Array(labels.length).fill(1);
    for (let i = 0; i < labels.length; i++) {
      if (links[i] >= 0 && (ends === "both" || isLarger(labels[i], labels[links[i]]))) kept[i] = 0;
    }
    return kept;
  },
});
