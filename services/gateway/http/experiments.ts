import { z } from "zod";
import { Problem } from "../../../lib/problem.ts";
import { experimentRequestSchema, experimentSchema, planSchema } from "../../../lib/spec/experiment.ts";
import { isFinal, pageSchema } from "../../../lib/spec/resource.ts";
import { resultsSchema, trialSchema } from "../../../lib/spec/results.ts";
import { problemResponses } from "./problems.ts";
import { type App, accepted, listSchema, params, signalOf, standardRoutes, type UseCases } from "./route.ts";

const tags = ["experiments"];
const resource = experimentSchema.meta({ id: "Experiment" });

export function experimentRoutes(app: App, { experiments }: UseCases): void {
  standardRoutes(app, "Experiment", resource, experiments);
  app.post(
    "/experiments",
    {
      schema: {
        tags,
        operationId: "createExperiment",
        summary: "Compare treatments and learners on datasets",
        querystring: z.strictObject({
          validateOnly: z.stringbool().optional().describe("Answer with the plan, and run nothing."),
        }),
        body: experimentRequestSchema,
        response: { 200: planSchema, 202: resource, ...problemResponses },
      },
    },
    async ({ query, body }, reply) =>
      query.validateOnly ? experiments.validate(body) : accepted(reply, "experiments", await experiments.create(body)),
  );
  app.post(
    "/experiments/:id/cancel",
    {
      schema: {
        tags,
        operationId: "cancelExperiment",
        summary: "Stop, and keep the finished trials",
        params,
        response: { 200: resource, ...problemResponses },
      },
    },
    (request) => experiments.cancel(request.params.id),
  );
  app.get(
    "/experiments/:id/results",
    {
      schema: {
        tags,
        operationId: "getResults",
        summary: "Metrics by arm, rank tests and the verdict",
        params,
        response: { 200: resultsSchema, ...problemResponses },
      },
    },
    (request, reply) => experiments.results(request.params.id, signalOf(reply)),
  );
  app.get(
    "/experiments/:id/trials",
    {
      schema: {
        tags,
        operationId: "listTrials",
        summary: "List the trials",
        params,
        querystring: pageSchema,
        response: { 200: listSchema("trials", trialSchema), ...problemResponses },
      },
    },
    (request) => experiments.trials(request.params.id, request.query),
  );
  app.get(
    "/experiments/:id/events",
    {
      sse: "only",
      schema: {
        tags,
        operationId: "watchExperiment",
        summary: "Server-sent events: `progress` after each change, then `end`",
        params,
        response: {
          200: {
            description: "Each event has `status`, `progress` and any `error`",
            content: { "text/event-stream": { schema: z.string() } },
          },
          ...problemResponses,
        },
      },
    },
    async (request, reply) => {
      try {
        for await (const { id, status, progress, error } of experiments.watch(request.params.id, signalOf(reply))) {
          await reply.sse.send({ event: isFinal(status) ? "end" : "progress", data: { id, status, progress, error } });
        }
      } catch (error) {
        // An experiment that is deleted while it is watched just ends the stream.
        if (!(error instanceof Problem && reply.raw.headersSent)) throw error;
      }
    },
  );
}
