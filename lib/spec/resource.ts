import { z } from "zod";
import { type Reason, reasons } from "../problem.ts";

export const statusSchema = z.enum(["queued", "running", "succeeded", "failed", "cancelled"]);
export type Status = z.output<typeof statusSchema>;

export function isFinal(status: Status): boolean {
  return status !== "queued" && status !== "running";
}

export const problemSchema = z.object({
  reason: z.enum(Object.keys(reasons) as Reason[]),
  detail: z.string(),
  errors: z.array(z.object({ path: z.string(), message: z.string() })),
});

/** The fields of everything that is worked on in the background. */
export const workFields = {
  id: z.string(),
  status: statusSchema,
  warnings: z.array(z.string()),
  error: problemSchema.optional(),
  finishedAt: z.string().optional(),
};

export const resourceFields = { ...workFields, createdAt: z.string() };

export const waitSchema = z.coerce
  .number()
  .min(0)
  .max(3600)
  .optional()
  .describe("Answer as soon as the status is final, or after this many seconds.");

export const pageSchema = z.strictObject({
  pageSize: z.coerce.number().int().min(1).max(1000).default(100),
  pageToken: z.string().optional(),
});
export type Page = z.output<typeof pageSchema>;

export const seedSchema = z
  .int()
  .min(0)
  .max(2 ** 32 - 1)
  .default(42);

export const scaleSchema = z
  .enum(["standard", "none"])
  .default("standard")
  .describe("Whether steps and learners see standardised columns.");
