import { z } from "zod";
import { range } from "../../arrays.ts";
import { rowCount, select } from "../../table/rows.ts";
import { columnsOfType, deviations } from "../columns.ts";
import { type NewRows, withNewRows } from "../new-rows.ts";
import { target } from "../parameters.ts";
import { concatenate, drawWithReplacement } from "../positions.ts";
import { jitter } from "./jitter.ts";
import { defineOversampler } from "./oversampler.ts";

/**
 * Random oversampling, which costs one draw for each new row. With `shrinkage` it is the smoothed bootstrap of Menardi
 * and Torelli (2014), which stores every new number.
 */
export const ros = defineOversampler({
  kind: "ros",
  summary: "Adds copies of rows drawn at random, with Gaussian noise on their numbers if `shrinkage` is set.",
  version: 1,
  parameters: z.strictObject({
    shrinkage: z
      .number()
      .min(0)
      .max(100)
      .default(0)
      .describe("The width of the noise, as a multiple of Silverman's bandwidth for the class; 0 gives exact copies."),
    target,
  }),
  labelsOnly: ({ shrinkage }) => shrinkage === 0,
  storesNumbers: true,
  async grow(rows, shortfalls, { shrinkage }, { threads }) {
    const drawn = shortfalls.map(({ members, wanted, random }) => drawWithReplacement(members, wanted, random));
    const columns = columnsOfType(rows, "numeric");
    if (shrinkage === 0 || columns.length === 0) return select(rows, concatenate([range(rowCount(rows)), ...drawn]));

    const bandwidth = shrinkage * (4 / ((columns.length + 2) * rowCount(rows))) ** (1 / (columns.length + 4));
    const batches: NewRows[] = [];
    for (const [s, { label, members, random }] of shortfalls.entries()) {
      const spreads = deviations(rows, members, columns).map((deviation) => bandwidth * deviation);
      const stored = await jitter({ rows, parents: drawn[s], columns, spreads, seed: random() }, threads);
      batches.push({ label, parents: drawn[s], stored });
    }
    return withNewRows(rows, batches, columns);
  },
});
