import { z } from "zod";
import { foldSchema, startSchema } from "../folds/fold.ts";
import type { Contract, Service } from "../platform/rpc/contract.ts";
import { stepsSchema } from "../spec/methods.ts";
import { rowsFormatSchema } from "../spec/resample.ts";

export const samplingContract = {
  name: "ballast.internal.v1.SamplingService",
  methods: {
    prepare: {
      request: z.object({
        start: startSchema,
        steps: stepsSchema,
        after: z.object({ recipe: z.string(), steps: z.int() }).optional(),
        recipeOnly: z.boolean(),
      }),
      response: z.object({ table: z.string(), recipe: z.string().optional() }),
    },
    exportRows: {
      request: z.object({
        resample: z.string(),
        fold: foldSchema,
        recipe: z.string().optional(),
        format: rowsFormatSchema,
      }),
      response: z.object({ file: z.string() }),
    },
  },
} satisfies Contract;

export type Sampling = Service<typeof samplingContract>;
