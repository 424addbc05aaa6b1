import { z } from "zod";
import { cleaning, neighbourCount } from "../parameters.ts";
import { defineCleaner } from "./cleaner.ts";
import { edit } from "./editing.ts";
import { vote } from "./vote.ts";

/** Tomek (1976), with rows dropped after each pass as in imbalanced-learn. Costs little more than one search. */
export const allKnn = defineCleaner({
  kind: "allKnn",
  summary: "Runs ENN with 1, 2, … k neighbours in turn, unless a class falls below the smallest.",
  version: 1,
  parameters: z.strictObject({
    k: neighbourCount(3, "How many neighbours vote in the last pass."),
    vote: vote("unanimous"),
    ...cleaning,
  }),
  clean: (task, { k, vote }, { threads }) =>
    edit(task, { vote, passes: Array.from({ length: k }, (_, pass) => pass + 1) }, threads),
});
