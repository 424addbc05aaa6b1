import { z } from "zod";
import { cleaning, neighbourCount } from "../parameters.ts";
import { defineCleaner } from "./cleaner.ts";
import { edit } from "./editing.ts";
import { vote } from "./vote.ts";

/** Tomek (1976). Costs one search, and after that only searches for rows whose neighbours are gone. */
export const repeatedEnn = defineCleaner({
  kind: "repeatedEnn",
  summary: "Repeats ENN until it drops nothing more, or a class falls below the smallest.",
  version: 1,
  parameters: z.strictObject({
    k: neighbourCount(3, "How many neighbours vote on a row."),
    vote: vote("unanimous"),
    maxPasses: z.int().min(1).max(10_000).default(100).describe("The greatest number of passes."),
    ...cleaning,
  }),
  clean: (task, { k, vote, maxPasses }, { threads }) =>
    edit(task, { vote, passes: Array.from({ length: maxPasses }, () => k) }, threads),
});
