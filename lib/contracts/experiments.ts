import { z } from "zod";
import type { Contract } from "../platform/rpc/contract.ts";
import { experimentRequestSchema, experimentSchema } from "../spec/experiment.ts";
import { waitSchema } from "../spec/resource.ts";
import { resultsSchema } from "../spec/results.ts";

const byId = z.strictObject({ id: z.string() });

/** The public gRPC API. */
export const experimentsContract = {
  name: "ballast.v1.ExperimentService",
  methods: {
    createExperiment: { request: z.strictObject({ spec: experimentRequestSchema }), response: experimentSchema },
    getExperiment: { request: byId.extend({ wait: waitSchema }), response: experimentSchema },
    cancelExperiment: { request: byId, response: experimentSchema },
    getResults: { request: byId, response: resultsSchema },
  },
} satisfies Contract;
