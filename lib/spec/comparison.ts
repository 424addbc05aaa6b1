import { z } from "zod";
import { nameSchema } from "./methods.ts";

export const comparisonRequestSchema = z
  .strictObject({
    kind: z.literal("friedman"),
    methods: z.array(nameSchema).min(2).max(200),
    scores: z
      .array(z.array(z.number().nullable()))
      .min(2)
      .max(10_000)
      .describe("A row for each dataset and a column for each method. A method with a null is left out."),
    higherIsBetter: z.boolean().default(true),
    alpha: z.number().min(0.001).max(0.5).default(0.05),
    control: z.string().optional().describe("The method that the others are tested against. Defaults to the best."),
  })
  .superRefine(({ methods, scores }, context) => {
    const ragged = scores.findIndex((row) => row.length !== methods.length);
    const message = `Expected ${methods.length} scores, one for each method`;
    if (ragged >= 0) context.addIssue({ code: "custom", path: ["scores", ragged], message });
    if (new Set(methods).size < methods.length) {
      context.addIssue({ code: "custom", path: ["methods"], message: "Expected distinct names" });
    }
  });
export type ComparisonRequest = z.output<typeof comparisonRequestSchema>;
