import { z } from "zod";
import { foldSchema } from "../folds/fold.ts";
import { rankTestsSchema } from "../ml/statistics/rank-tests.ts";
import type { Contract, Service } from "../platform/rpc/contract.ts";
import { comparisonRequestSchema } from "../spec/comparison.ts";
import { resultsSchema, scoreSchema } from "../spec/results.ts";

export const evaluationContract = {
  name: "ballast.internal.v1.EvaluationService",
  methods: {
    score: { request: z.object({ model: z.string(), fold: foldSchema }), response: scoreSchema },
    summarise: { request: z.object({ experiment: z.string() }), response: resultsSchema },
    compare: { request: comparisonRequestSchema, response: rankTestsSchema },
  },
} satisfies Contract;

export type Evaluation = Service<typeof evaluationContract>;
