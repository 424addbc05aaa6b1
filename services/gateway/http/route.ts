import type {
  FastifyBaseLogger,
  FastifyInstance,
  FastifyReply,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import { z } from "zod";
import type { Evaluation } from "../../../lib/contracts/evaluation.ts";
import type { Platform } from "../../../lib/platform/platform.ts";
import { type Page, pageSchema, waitSchema } from "../../../lib/spec/resource.ts";
import type { Datasets } from "../use-cases/datasets.ts";
import type { Experiments } from "../use-cases/experiments.ts";
import type { Resamples } from "../use-cases/resamples.ts";
import { problemResponses } from "./problems.ts";

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

export interface UseCases {
  platform: Platform;
  datasets: Datasets;
  resamples: Resamples;
  experiments: Experiments;
  evaluation: Evaluation;
}

export const params = z.object({ id: z.string() });

/** Aborts when the caller hangs up. */
export function signalOf(reply: FastifyReply): AbortSignal {
  const gone = new AbortController();
  reply.raw.once("close", () => gone.abort());
  return gone.signal;
}

export function accepted<Resource extends { id: string }>(
  reply: FastifyReply,
  collection: string,
  resource: Resource,
): Resource {
  void reply.code(202).header("location", `/${collection}/${resource.id}`);
  return resource;
}

interface Collection {
  get(id: string, waitSeconds: number | undefined, signal: AbortSignal): Promise<unknown>;
  list(page: Page): Promise<unknown>;
  delete(id: string): Promise<void>;
}

export function listSchema(name: string, item: z.ZodType): z.ZodType {
  return z.object({ [name]: z.array(item), nextPageToken: z.string().optional() });
}

/** Reading, listing and deleting, which are alike for all resources. */
export function standardRoutes(app: App, noun: string, resource: z.ZodType, collection: Collection): void {
  const name = `${noun.toLowerCase()}s`;
  const tags = [name];
  app.get(
    `/${name}`,
    {
      schema: {
        tags,
        operationId: `list${noun}s`,
        summary: `List ${name}, oldest first`,
        querystring: pageSchema,
        response: { 200: listSchema(name, resource), ...problemResponses },
      },
    },
    ({ query }) => collection.list(query),
  );
  app.get(
    `/${name}/:id`,
    {
      schema: {
        tags,
        operationId: `get${noun}`,
        summary: "Read one, or wait for it",
        params,
        querystring: z.strictObject({ wait: waitSchema }),
        response: { 200: resource, ...problemResponses },
      },
    },
    (request, reply) => collection.get(request.params.id, request.query.wait, signalOf(reply)),
  );
  app.delete(
    `/${name}/:id`,
    {
      schema: {
        tags,
        operationId: `delete${noun}`,
        summary: "Stop one, and free its storage",
        params,
        response: { 204: z.undefined(), ...problemResponses },
      },
    },
    async (request, reply) => {
      await collection.delete(request.params.id);
      return reply.code(204).send(undefined);
    },
  );
}
