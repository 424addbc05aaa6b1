import { z } from "zod";
import { createGrowingIndex } from "../../neighbours/growing.ts";
import { cleaning } from "../parameters.ts";
import { defineCleaner } from "./cleaner.ts";
import { startCondensing } from "./condensing.ts";

/**
 * Hart (1968), with one scan of each class against the smallest, as in imbalanced-learn. Costs one search among the
 * smallest class, and one for each row in a store that grows.
 */
export const condensedNn = defineCleaner({
  kind: "condensedNn",
  summary: "Scans each class, keeping only rows that the nearest row kept so far would misclassify.",
  version: 1,
  parameters: z.strictObject(cleaning),
  async clean(task, _parameters, context) {
    const condensing = await startCondensing(task, context);
    const { kept, classes } = condensing;
    for (const { members, first } of classes) {
      const store = await createGrowingIndex(task.rows, members, context.threads);
      store.add(first);
      for (const position of members) {
        if (position === first || condensing.isCovered(position, store.nearest(position))) continue;
        store.add(position);
        kept[position] = 1;
      }
    }
    return kept;
  },
});
