import { z } from "zod";
import { cleaning, neighbourCount } from "../parameters.ts";
import { defineCleaner } from "./cleaner.ts";
import { edit } from "./editing.ts";
import { vote } from "./vote.ts";

/** Edited nearest neighbours (Wilson 1972), by default with a unanimous vote. Costs one search for the edited classes. */
export const enn = defineCleaner({
  kind: "enn",
  summary: "Drops rows whose nearest neighbours disagree with their label.",
  version: 1,
  parameters: z.strictObject({
    k: neighbourCount(3, "How many neighbours vote on a row."),
    vote: vote("unanimous"),
    ...cleaning,
  }),
  clean: (task, { k, vote }, { threads }) => edit(task, { vote, passes: [k] }, threads),
});
