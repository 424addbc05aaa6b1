import { z } from "zod";
import { range } from "../../arrays.ts";
import { rowCount, select } from "../../table/rows.ts";
import { target } from "../parameters.ts";
import { concatenate, drawWithReplacement } from "../positions.ts";
import { defineOversampler } from "./oversampler.ts";

/** Random oversampling. Costs one draw for each new row. */
export const ros = defineOversampler({
  kind: "ros",
  summary: "Adds copies of rows drawn at random.",
  version: 1,
  parameters: z.strictObject({ target }),
  async grow(rows, shortfalls) {
    const drawn = shortfalls.map(({ members, wanted, random }) => drawWithReplacement(members, wanted, random));
    return select(rows, concatenate([range(rowCount(rows)), ...drawn]));
  },
});
