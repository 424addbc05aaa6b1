import { z } from "zod";
import { rankTestsSchema } from "../../../lib/ml/statistics/rank-tests.ts";
import { Problem } from "../../../lib/problem.ts";
import { comparisonRequestSchema } from "../../../lib/spec/comparison.ts";
import { describeMethods, methodsSchema } from "../../../lib/spec/methods.ts";
import { problemResponses } from "./problems.ts";
import { type App, signalOf, type UseCases } from "./route.ts";

const tags = ["service"];
const healthy = { 200: z.object({ status: z.literal("ok") }), ...problemResponses };

/** The routes that belong to no stored resource. */
export function serviceRoutes(app: App, { platform, evaluation }: UseCases): void {
  app.post(
    "/comparisons",
    {
      schema: {
        tags,
        operationId: "compare",
        summary: "Rank tests on scores from anywhere",
        body: comparisonRequestSchema,
        response: { 200: rankTestsSchema, ...problemResponses },
      },
    },
    (request, reply) => evaluation.compare(request.body, signalOf(reply)),
  );
  app.get(
    "/methods",
    {
      schema: {
        tags,
        operationId: "listMethods",
        summary: "Steps, learners and metrics",
        response: { 200: methodsSchema },
      },
    },
    describeMethods,
  );
  app.get("/healthz", { schema: { tags, operationId: "getLiveness", summary: "Liveness", response: healthy } }, () => ({
    status: "ok" as const,
  }));
  app.get(
    "/readyz",
    { schema: { tags, operationId: "getReadiness", summary: "Readiness", response: healthy } },
    async () => {
      await platform.db.$executeRaw`SELECT`.catch(() => {
        throw new Problem("UNAVAILABLE", "The database does not answer.");
      });
      return { status: "ok" as const };
    },
  );
  app.get("/openapi.json", { schema: { hide: true } }, () => app.swagger());
  app.get("/", { schema: { hide: true } }, (_, reply) => reply.redirect("/docs"));
}
