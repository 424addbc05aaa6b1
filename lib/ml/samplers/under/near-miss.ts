import { z } from "zod";
import { gather, where } from "../../arrays.ts";
import { farthest, nearest } from "../../neighbours/search.ts";
import { classCounts } from "../../table/rows.ts";
import { rowsInWords, smallestClass } from "../class-sizes.ts";
import { neighbourCount, target } from "../parameters.ts";
import { concatenate, distinct, lowest } from "../positions.ts";
import { defineUndersampler, keepOnly } from "./undersampler.ts";

/** Mani and Zhang (2003). Costs one search among the smallest class; version 3 adds one in each class that it cuts. */
export const nearMiss = defineUndersampler({
  kind: "nearMiss",
  summary: "Keeps rows by their distance to the smallest class.",
  version: 1,
  parameters: z.strictObject({
    version: z
      .int()
      .min(1)
      .max(3)
      .default(1)
      .describe(
        "1 keeps the rows closest to their k nearest rows of the smallest class, and 2 those closest to their k " +
          "farthest. 3 shortlists the m nearest to each of its rows, and keeps those farthest from their k nearest.",
      ),
    k: neighbourCount(3, "How many rows of the smallest class a row's distance is summed over."),
    m: neighbourCount(3, "In version 3, how many rows of a class each row of the smallest class shortlists."),
    target,
  }),
  mayFallShort: ({ version }) => version === 3,
  async shrink(rows, surpluses, { version, k, m }, context) {
    const { labels } = rows.recipe;
    const smallest = smallestClass(classCounts(rows));
    const anchors = where(labels.length, (position) => labels[position] === smallest);
    const candidates: Int32Array[] = [];
    for (const { label, name, members, wanted } of surpluses) {
      if (version !== 3 || m >= members.length || label === smallest) {
        candidates.push(members);
        continue;
      }
      const { positions } = await nearest({ rows, k: m, of: anchors, among: members }, context.threads);
      const shortlist = distinct(labels.length, [positions]);
      if (shortlist.length < wanted) {
        const found = `${rowsInWords(shortlist.length)} of class "${name}"`;
        context.warn(`nearMiss shortlists only ${found}, short of the target of ${wanted}; a larger m finds more.`);
      }
      candidates.push(shortlist);
    }

    const search = { rows, k, of: concatenate(candidates), among: anchors, distances: true };
    const squares = (await (version === 2 ? farthest : nearest)(search, context.threads)).squaredDistances!;
    const scores = new Float64Array(search.of.length);
    const sign = version === 3 ? -1 : 1;
    for (let i = 0; i < scores.length; i++) {
      for (let at = i * k; at < (i + 1) * k; at++) scores[i] += sign * Math.sqrt(squares[at]);
    }
    let end = 0;
    const kept = candidates.map((positions, s) =>
      gather(positions, lowest(scores.subarray(end, (end += positions.length)), surpluses[s].wanted)),
    );
    return keepOnly(rows, surpluses, kept);
  },
});
