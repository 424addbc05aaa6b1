import { z } from "zod";

const controlComparisonSchema = z.strictObject({
  method: z.string(),
  z: z.number().describe("The method's mean rank less the control's, in standard errors: positive when it is worse."),
  pValue: z.number().describe("Two-sided, before adjustment."),
  adjustedPValue: z.number(),
  significant: z.boolean(),
});

const pairComparisonSchema = z.strictObject({
  first: z.string(),
  second: z.string(),
  rankDifference: z.number().describe("The first's mean rank less the second's: negative when the first is better."),
  pValue: z.number(),
  significant: z.boolean(),
});

const criticalDifference = z.number().describe("The least significant gap between two mean ranks.");

export const rankTestsSchema = z.strictObject({
  methods: z.array(z.string()).describe("The methods that were ranked."),
  excluded: z.array(z.string()).describe("The methods left out because they lack a score on some dataset."),
  datasets: z.int(),
  alpha: z.number(),
  ranks: z.array(z.number()).describe("Mean ranks, in the order of `methods`. The best possible is 1."),
  friedman: z.strictObject({ statistic: z.number(), pValue: z.number(), degreesOfFreedom: z.int() }),
  imanDavenport: z.strictObject({
    statistic: z.number().nullable().describe("Null for infinity: every dataset gives the same order, without ties."),
    pValue: z.number(),
    degreesOfFreedom: z.array(z.int()),
  }),
  control: z.string().describe("What Holm and Bonferroni–Dunn compare with: by default, the best ranked method."),
  holm: z.array(controlComparisonSchema).describe("By ascending p-value."),
  bonferroniDunn: z.strictObject({ criticalDifference, comparisons: z.array(controlComparisonSchema) }),
  nemenyi: z.strictObject({ criticalDifference, pairs: z.array(pairComparisonSchema) }),
});

export type RankTests = z.infer<typeof rankTestsSchema>;
