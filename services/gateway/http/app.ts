import multipart from "@fastify/multipart";
import sse from "@fastify/sse";
import swagger from "@fastify/swagger";
import swaggerUi from "@fastify/swagger-ui";
import fastify, { type FastifyBaseLogger, type FastifyInstance, type FastifyRequest, LogController } from "fastify";
import { jsonSchemaTransform, jsonSchemaTransformObject } from "fastify-type-provider-zod";
import type { z } from "zod";
import { version } from "../../../lib/package-file.ts";
import { isLoopback } from "../../../lib/platform/config.ts";
import { Problem } from "../../../lib/problem.ts";
import { parseRequest } from "../../../lib/spec/parse.ts";
import { datasetRoutes } from "./datasets.ts";
import { experimentRoutes } from "./experiments.ts";
import { answerWithProblem } from "./problems.ts";
import { resampleRoutes } from "./resamples.ts";
import type { UseCases } from "./route.ts";
import { serviceRoutes } from "./service.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** JSON Schema for the OpenAPI document alone. */
    extraSchema?: object;
  }
}

const JSON_BODY_BYTES = 16 * 2 ** 20;

export async function buildApp(useCases: UseCases): Promise<FastifyInstance> {
  const app = fastify({
    loggerInstance: useCases.platform.log as FastifyBaseLogger,
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: JSON_BODY_BYTES,
    // Event streams and long waits would hold a shutdown up.
    forceCloseConnections: true,
    frameworkErrors: answerWithProblem,
  });
  app.removeContentTypeParser("text/plain");
  app.setValidatorCompiler<z.ZodType>(({ schema }) => (value) => {
    try {
      return { value: parseRequest(schema, value) };
    } catch (error) {
      return { error: error as Error };
    }
  });
  // Responses are built from typed resources; their schemas serve the OpenAPI document.
  app.setSerializerCompiler(() => (value) => JSON.stringify(value));
  app.setErrorHandler(answerWithProblem);
  app.setNotFoundHandler(({ method, url }) => {
    throw new Problem("NOT_FOUND", `There is no route ${method} ${url}. See /docs.`);
  });
  app.addHook("onRequest", async (request) => refuseForeignPages(request));
  app.addHook("onRequest", async ({ headers }) => {
    // Many clients name JSON on every request, also on those that have no body.
    if (!headers["transfer-encoding"] && !Number(headers["content-length"])) delete headers["content-type"];
  });
  app.addHook("onResponse", async ({ log, method, routeOptions }, { statusCode, elapsedTime }) => {
    log[method === "GET" ? "debug" : "info"](
      { method, route: routeOptions.url, statusCode, elapsedMs: Math.round(elapsedTime) },
      "answered",
    );
  });

  await app.register(multipart);
  await app.register(sse.default);
  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "Ballast", description: "Learning from class-imbalanced data.", version },
    },
    transform(route) {
      const { schema, url } = jsonSchemaTransform(route);
      return { schema: { ...schema, ...route.route.config?.extraSchema }, url };
    },
    transformObject: jsonSchemaTransformObject,
  });
  await app.register(swaggerUi, { routePrefix: "/docs" });
  for (const routes of [datasetRoutes, resampleRoutes, experimentRoutes, serviceRoutes]) routes(app, useCases);
  return app;
}

/** Listening on loopback keeps other machines out, but not a web page in the user's own browser. */
function refuseForeignPages({ hostname, headers }: FastifyRequest): void {
  if (isLoopback(hostname) && (headers.origin === undefined || URL.parse(headers.origin)?.host === headers.host))
    return;
  throw new Problem(
    "FOREIGN_ORIGIN",
    "Ballast answers only requests made to a loopback address, and none from other sites' pages.",
  );
}
