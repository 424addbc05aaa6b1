import { z } from "zod";
import { classCountSchema } from "../formats/profile.ts";
import { metricNames } from "../ml/metrics/registry.ts";
import { splitSchema } from "../ml/splits/split.ts";
import { type LearnerSpec, learnerSchema, nameSchema, type StepSpec, stepsSchema } from "./methods.ts";
import { resourceFields, scaleSchema, seedSchema } from "./resource.ts";
import { sideFields } from "./task.ts";

const datasetEntrySchema = z.strictObject({
  id: z.string(),
  ...sideFields,
  test: z.string().optional().describe("A dataset to score on, in place of a split."),
});
export type DatasetEntry = z.output<typeof datasetEntrySchema>;

const treatmentSchema = z.strictObject({
  name: nameSchema.optional().describe("Defaults to the steps' kinds, joined by +."),
  steps: stepsSchema,
});

const decisionSchema = z.strictObject({
  kind: z.enum(["tuned", "argmax"]).describe("A rule chosen on inner validation rows, or the learner's own."),
});

/** The fields that a preset fills in. */
const designSchema = z.strictObject({
  split: splitSchema,
  repeats: z.int().min(1).max(1000).describe("Each repeat has its own split and its own random draws."),
  treatments: z.array(treatmentSchema).max(1000),
  learners: z.array(learnerSchema).min(1).max(1000),
  metric: z.enum(metricNames).describe("What searches, decisions and the verdict go by."),
  decision: decisionSchema,
});
export type Design = z.output<typeof designSchema>;

export const experimentRequestSchema = z.strictObject({
  name: nameSchema.optional(),
  datasets: z.array(datasetEntrySchema).min(1).max(1000),
  preset: z.enum(["auto", "deepSampling"]).default("auto").describe("Fills in the fields that are not given."),
  ...designSchema.partial().shape,
  scale: scaleSchema,
  baseline: z.boolean().default(true).describe("Adds the untreated arm, unless a treatment has no steps."),
  refit: z.literal(false, { error: "This version fits no final model, so refit can only be false" }).optional(),
  seed: seedSchema,
});
export type ExperimentRequest = z.output<typeof experimentRequestSchema>;

/** A request with nothing left to fill in. */
export const experimentSpecSchema = experimentRequestSchema.extend(designSchema.shape);
export type ExperimentSpec = Omit<z.output<typeof experimentSpecSchema>, "treatments" | "learners"> & {
  treatments: { name: string; steps: StepSpec[] }[];
  learners: (LearnerSpec & { name: string })[];
};

export const experimentSchema = z.object({
  ...resourceFields,
  spec: experimentSpecSchema,
  progress: z.object({
    done: z.int().describe("Finished trials, failed ones included."),
    failed: z.int(),
    total: z.int(),
  }),
});
export type ExperimentResource = z.output<typeof experimentSchema>;

export const planSchema = z.object({
  spec: experimentSpecSchema,
  trials: z.int(),
  folds: z.array(
    z.object({
      dataset: z.string(),
      fold: z.int(),
      training: z.array(classCountSchema),
      test: z.array(classCountSchema),
    }),
  ),
  estimatedMemoryBytes: z.number().describe("A rough figure for the largest step of any one trial."),
  warnings: z.array(z.string()),
});
export type Plan = z.output<typeof planSchema>;
