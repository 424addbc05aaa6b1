import { z } from "zod";
import { select } from "../../table/rows.ts";
import { cleaning } from "../parameters.ts";
import { marked } from "../positions.ts";
import { defineCleaner } from "./cleaner.ts";
import { startCondensing } from "./condensing.ts";
import { tomekLinks } from "./tomek-links.ts";

/** One-sided selection (Kubat and Matwin 1997). Costs one search among the smallest class, and that of `tomek`. */
export const oss = defineCleaner({
  kind: "oss",
  summary: "Keeps the rows that are nearer to the smallest class than to one random classmate, then drops Tomek links.",
  version: 1,
  parameters: z.strictObject(cleaning),
  async clean(task, _parameters, context) {
    const condensing = await startCondensing(task, context);
    const { kept, classes } = condensing;
    for (const { members, first } of classes) {
      for (const position of members) if (!condensing.isCovered(position, first)) kept[position] = 1;
    }
    const condensed = marked(kept);
    const links = await tomekLinks(select(task.rows, condensed), context.threads);
    for (let i = 0; i < links.length; i++) if (links[i] >= 0) kept[condensed[i]] = 0;
    return kept;
  },
});
