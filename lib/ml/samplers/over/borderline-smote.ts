import { z } from "zod";
import { range } from "../../arrays.ts";
import { neighbourCount, target } from "../parameters.ts";
import { drawWithReplacement } from "../positions.ts";
import { countForeignNeighbours } from "./foreign-neighbours.ts";
import { interpolate, type Seeding } from "./interpolation.ts";
import { defineOversampler } from "./oversampler.ts";

/** Han, Wang and Mao (2005). Costs one search among all rows, and SMOTE's for the borderline rows. */
export const borderlineSmote = defineOversampler({
  kind: "borderlineSmote",
  summary: "SMOTE from borderline rows: those with at least half, but not all, of their neighbours in other classes.",
  version: 1,
  parameters: z.strictObject({
    version: z
      .int()
      .min(1)
      .max(2)
      .default(1)
      .describe("1 takes partners from the row's class; 2 from any class, going at most half way to a foreign one."),
    k: neighbourCount(5, "How many of a row's nearest rows can be its partner."),
    m: neighbourCount(10, "How many neighbours decide whether a row is borderline."),
    target,
  }),
  async grow(rows, shortfalls, { version, m }, context) {
    const { labels } = rows.recipe;
    const groups = shortfalls.map(({ members }) => members);
    const foreign = await countForeignNeighbours(rows, groups, m, context.threads);
    const everyRow = version === 2 ? range(labels.length) : undefined;
    const seedings = shortfalls.flatMap((shortfall, s): Seeding[] => {
      const { label, name, members, wanted, random } = shortfall;
      const borderline = members.filter((_, i) => 2 * foreign[s][i] >= m && foreign[s][i] < m);
      if (borderline.length === 0) {
        context.warn(`Class "${name}" has no borderline rows with m = ${m}, so borderlineSmote adds none to it.`);
        return [];
      }
      const parents = drawWithReplacement(borderline, wanted, random);
      const reach = (_row: number, partner: number): number => (labels[partner] === label ? 1 : random() / 2);
      return [{ shortfall, parents, among: everyRow, reach }];
    });
    return interpolate(rows, seedings, context);
  },
});
