import { z } from "zod";

const share = z.number().positive();

export const target = z
  .discriminatedUnion("kind", [
    z.strictObject({ kind: z.literal("balanced") }).describe("Every class gets the same number of rows."),
    z
      .strictObject({
        kind: z.literal("ratio"),
        negative: share.describe("The negative class's share."),
        positive: share.describe("The positive class's share."),
      })
      .describe("Two classes stand as `negative` to `positive`."),
    z
      .strictObject({
        kind: z.literal("counts"),
        counts: z
          .record(
            z.string(),
            z
              .int()
              .min(1)
              .max(2 ** 30),
          )
          .describe("The number of rows after the step, by label."),
      })
      .describe("The named classes get these counts, and the others stay as they are."),
    z
      .strictObject({
        kind: z.literal("cap"),
        times: z.number().min(1).describe("The greatest ratio of the largest class to the smallest."),
      })
      .describe("No class is more than `times` the size of another."),
  ])
  .default({ kind: "balanced" })
  .describe("The class counts to reach.");

export type Target = z.output<typeof target>;

export function neighbourCount(byDefault: number, description: string): z.ZodDefault<z.ZodInt> {
  return z.int().min(1).max(1000).default(byDefault).describe(description);
}

export const editedClasses = z.enum(["exceptSmallest", "all"]);

/** The parameters that every cleaner has. */
export const cleaning = {
  classes: editedClasses.default("exceptSmallest").describe("The classes that may lose rows."),
  onEmptyClass: z
    .enum(["protect", "allow"])
    .default("protect")
    .describe("Whether a class that would lose every row keeps them all (`protect`) or vanishes (`allow`)."),
};
