import { z } from "zod";
import type { Random } from "../../random.ts";
import { neighbourCount, target } from "../parameters.ts";
import { concatenate, drawWithReplacement } from "../positions.ts";
import { supportVectors } from "../svm/support-vectors.ts";
import { countForeignNeighbours } from "./foreign-neighbours.ts";
import { interpolate, type Seeding } from "./interpolation.ts";
import { defineOversampler } from "./oversampler.ts";

/**
 * Nguyen, Cooper and Kamei (2011), with imbalanced-learn's split between the two kinds of support vector. Costs an SVM
 * for each pair of classes, which is about quadratic in their rows. Where one kind is absent, the other takes its share.
 */
export const svmSmote = defineOversampler({
  kind: "svmSmote",
  summary:
    "SMOTE from the support vectors of an RBF-kernel SVM: inwards from borderline ones, outwards from safe ones.",
  version: 1,
  parameters: z.strictObject({
    k: neighbourCount(5, "How many of a row's nearest classmates can be its partner."),
    m: neighbourCount(10, "How many neighbours decide whether a support vector is safe, borderline or noise."),
    outStep: z
      .number()
      .min(0)
      .max(1)
      .default(0.5)
      .describe("The longest step away from a partner, as a share of the distance to it."),
    cost: z.number().positive().default(1).describe("The SVM's penalty C for a row inside the margin."),
    target,
  }),
  async grow(rows, shortfalls, { m, outStep, cost }, context) {
    const labels = shortfalls.map(({ label }) => label);
    const supports = await supportVectors(rows, labels, cost, context);
    const foreign = await countForeignNeighbours(rows, supports, m, context.threads);
    const seedings = shortfalls.map((shortfall, s): Seeding => {
      const { name, members, wanted, random } = shortfall;
      const safe = supports[s].filter((_, i) => 2 * foreign[s][i] < m);
      const borderline = supports[s].filter((_, i) => 2 * foreign[s][i] >= m && foreign[s][i] < m);
      if (safe.length + borderline.length === 0) {
        context.warn(
          `Class "${name}" has no support vector that is not noise, so svmSmote draws from the whole class.`,
        );
        return { shortfall, parents: drawWithReplacement(members, wanted, random) };
      }
      const share = safe.length === 0 ? 1 : borderline.length === 0 ? 0 : drawBeta10(random);
      const inwards = Math.min(wanted, Math.floor(share * (wanted + 1)));
      const parents = concatenate([
        drawWithReplacement(borderline, inwards, random),
        drawWithReplacement(safe, wanted - inwards, random),
      ]);
      return { shortfall, parents, reach: (row) => (row < inwards ? 1 : -outStep) };
    });
    return interpolate(rows, seedings, context);
  },
});

/** Beta(10, 10) is the distribution of the median of 19 uniform draws. */
function drawBeta10(random: Random): number {
  return Float64Array.from({ length: 19 }, random).sort()[9];
}
