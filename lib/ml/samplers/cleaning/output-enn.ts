import { z } from "zod";
import { Problem } from "../../../problem.ts";
import { cleaning, editedClasses, neighbourCount } from "../parameters.ts";
import { pointRows } from "../points.ts";
import { defineCleaner } from "./cleaner.ts";
import { edit } from "./editing.ts";
import { vote } from "./vote.ts";

/** ENN* of Rendón et al. (2020). Costs one fit of the learner, and one search in as many dimensions as classes. */
export const outputEnn = defineCleaner({
  kind: "outputEnn",
  summary: "ENN on the probabilities that the arm's own learner gives the rows, in place of their features.",
  version: 1,
  needsLearner: true,
  parameters: z.strictObject({
    k: neighbourCount(5, "How many neighbours vote on a row."),
    vote: vote("majority"),
    ...cleaning,
    classes: editedClasses.default("all").describe("The classes that may lose rows."),
  }),
  async clean(task, { k, vote }, { learnerOutputs, threads }) {
    if (!learnerOutputs) throw new Problem("INVALID_REQUEST", "outputEnn needs a learner; name one in the request.");
    const { labels } = task.rows.recipe;
    const width = task.counts.length;
    const outputs = await learnerOutputs(task.rows);
    const points = pointRows(labels.length, width, (position, out, offset) => {
      for (let c = 0; c < width; c++) out[offset + c] = outputs[position * width + c];
    });
    const rows = { ...points, recipe: { ...points.recipe, labels } };
    return edit({ ...task, rows }, { vote, passes: [k] }, threads);
  },
});
