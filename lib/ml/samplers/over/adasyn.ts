import { z } from "zod";
import { rowCount } from "../../table/rows.ts";
import { neighbourCount, target } from "../parameters.ts";
import { repeatEach } from "../positions.ts";
import { apportion } from "./apportion.ts";
import { countForeignNeighbours } from "./foreign-neighbours.ts";
import { interpolate } from "./interpolation.ts";
import { defineOversampler } from "./oversampler.ts";

/**
 * He et al. (2008). Costs SMOTE's search and one among all rows. Unlike the paper, it rounds shares so that the total
 * is exact, and weighs rows equally where none has a foreign neighbour.
 */
export const adasyn = defineOversampler({
  kind: "adasyn",
  summary: "SMOTE that starts more new rows from rows with many neighbours of other classes.",
  version: 1,
  parameters: z.strictObject({
    k: neighbourCount(5, "How many neighbours weigh a row, and how many of its nearest classmates can be its partner."),
    target,
  }),
  async grow(rows, shortfalls, { k }, context) {
    const groups = shortfalls.map(({ members }) => members);
    const foreign = await countForeignNeighbours(rows, groups, Math.min(k, rowCount(rows) - 1), context.threads);
    const seedings = shortfalls.map((shortfall, s) => {
      const { name, members, wanted, random } = shortfall;
      if (foreign[s].every((count) => count === 0)) {
        context.warn(`No row of class "${name}" has a neighbour of another class, so adasyn weighs them equally.`);
        foreign[s].fill(1);
      }
      return { shortfall, parents: repeatEach(members, apportion(foreign[s], wanted, random)) };
    });
    return interpolate(rows, seedings, context);
  },
});
