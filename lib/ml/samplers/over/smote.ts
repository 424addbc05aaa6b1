import { z } from "zod";
import { neighbourCount, target } from "../parameters.ts";
import { drawWithReplacement } from "../positions.ts";
import { interpolate } from "./interpolation.ts";
import { defineOversampler } from "./oversampler.ts";

/** Chawla et al. (2002). Costs one search within each class that grows, for the rows drawn as parents. */
export const smote = defineOversampler({
  kind: "smote",
  summary: "Adds rows between neighbours of one class; with categorical columns it is SMOTE-NC or SMOTE-N.",
  version: 1,
  parameters: z.strictObject({
    k: neighbourCount(5, "How many of a row's nearest classmates can be its partner."),
    target,
  }),
  grow(rows, shortfalls, _parameters, context) {
    const seedings = shortfalls.map((shortfall) => {
      const { members, wanted, random } = shortfall;
      return { shortfall, parents: drawWithReplacement(members, wanted, random) };
    });
    return interpolate(rows, seedings, context);
  },
});
