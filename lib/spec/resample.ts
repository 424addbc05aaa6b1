import { z } from "zod";
import { classCountSchema } from "../formats/profile.ts";
import { learnerSchema, stepsSchema } from "./methods.ts";
import { resourceFields, scaleSchema, seedSchema } from "./resource.ts";
import { sideFields } from "./task.ts";

export const resampleRequestSchema = z.strictObject({
  dataset: z.string(),
  ...sideFields,
  steps: stepsSchema,
  learner: learnerSchema.optional().describe("What `outputEnn` fits, and what judges a search."),
  scale: scaleSchema,
  seed: seedSchema,
});
export type ResampleSpec = z.output<typeof resampleRequestSchema>;

export const resampleSchema = z.object({
  ...resourceFields,
  ...resampleRequestSchema.shape,
  before: z.array(classCountSchema),
  after: z.array(classCountSchema).optional(),
});
export type ResampleResource = z.output<typeof resampleSchema>;

export const rowsFormatSchema = z.enum(["csv", "parquet"]).default("csv");
export type RowsFormat = z.output<typeof rowsFormatSchema>;
