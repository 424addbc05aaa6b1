import { z } from "zod";
import { classCountSchema } from "../formats/profile.ts";
import { rankTestsSchema } from "../ml/statistics/rank-tests.ts";
import { learnerSchema, stepsSchema } from "./methods.ts";
import { statusSchema, workFields } from "./resource.ts";

const recallsSchema = z.array(z.object({ label: z.string(), recall: z.number().nullable() }));
const confusionSchema = z.object({
  labels: z.array(z.string()),
  counts: z.array(z.array(z.int())).describe("A row for each true class, a column for each predicted one."),
});
const metricValuesSchema = z.record(z.string(), z.number().nullable());

/** What evaluation finds on one fold's test rows. */
export const scoreSchema = z.object({
  metrics: metricValuesSchema,
  undefinedMetrics: z.record(z.string(), z.string()).describe("Why each null metric is null."),
  recallByClass: recallsSchema,
  confusion: confusionSchema,
  warnings: z.array(z.string()),
});
export type Score = z.output<typeof scoreSchema>;

const outcomeSchema = scoreSchema.omit({ metrics: true, warnings: true }).extend({
  chosen: z.object({ steps: stepsSchema, learner: learnerSchema }).describe("After any search and early stopping."),
  trainedOn: z.array(classCountSchema).describe("The rows that the learner got."),
  fitSeconds: z.number().describe("The time that fitting the scored learner took."),
});
export type Outcome = z.output<typeof outcomeSchema>;

const armFields = {
  dataset: z.string(),
  task: z.int().describe("The place of the dataset's entry in the spec."),
  treatment: z.string(),
  learner: z.string(),
};

export const trialSchema = z.object({
  ...workFields,
  ...armFields,
  repeat: z.int(),
  fold: z.int(),
  metrics: metricValuesSchema.optional(),
  ...outcomeSchema.partial().shape,
});
export type TrialResource = z.output<typeof trialSchema>;

const summarySchema = z.object({
  mean: z.number().nullable(),
  sd: z.number().nullable(),
  low: z.number().nullable(),
  high: z.number().nullable(),
  trials: z.int().describe("The trials that define the metric."),
  reason: z.string().optional().describe("Why the others do not."),
});

const armSchema = z.object({
  ...armFields,
  status: z.enum(["succeeded", "incomplete", "notApplicable", "failed"]),
  reason: z.string().optional().describe("Why a trial failed."),
  trials: z.int().describe("Finished trials, failed ones included."),
  failed: z.int(),
  metrics: z.record(z.string(), summarySchema),
  recallByClass: recallsSchema.describe("Means over trials."),
  confusion: confusionSchema.optional().describe("Summed over trials."),
  warnings: z.array(z.string()),
});
export type ArmResult = z.output<typeof armSchema>;

export const resultsSchema = z.object({
  status: statusSchema.describe("The experiment's. Until it has succeeded, results cover the finished trials."),
  metric: z.string(),
  arms: z.array(armSchema),
  comparison: rankTestsSchema.partial().extend({
    excluded: rankTestsSchema.shape.excluded,
    reason: z.string().optional().describe("Why there are no tests."),
  }),
  verdict: z.object({ summary: z.string(), winners: z.array(z.object(armFields)) }),
});
export type Results = z.output<typeof resultsSchema>;
