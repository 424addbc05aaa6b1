import { z } from "zod";
import { target } from "../parameters.ts";
import { drawWithoutReplacement } from "../positions.ts";
import { defineUndersampler, keepOnly } from "./undersampler.ts";

/** Random undersampling. Reads no feature, and costs one draw for each row kept. */
export const rus = defineUndersampler({
  kind: "rus",
  summary: "Keeps rows drawn at random, without replacement.",
  version: 1,
  parameters: z.strictObject({ target }),
  labelsOnly: () => true,
  async shrink(rows, surpluses) {
    const kept = surpluses.map(({ members, wanted, random }) => drawWithoutReplacement(members, wanted, random));
    return keepOnly(rows, surpluses, kept);
  },
});
