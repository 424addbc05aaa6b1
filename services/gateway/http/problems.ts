import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { Problem, reasons } from "../../../lib/problem.ts";
import { problemSchema } from "../../../lib/spec/resource.ts";

const LINGER_MS = 30_000;

const bodySchema = problemSchema
  .extend({ type: z.string(), title: z.string(), status: z.int() })
  .meta({ id: "Problem" });

export const problemResponses = {
  default: { description: "An RFC 9457 problem", content: { "application/problem+json": { schema: bodySchema } } },
};

export function answerWithProblem(error: FastifyError | Problem, request: FastifyRequest, reply: FastifyReply): void {
  const { data } = toProblem(error);
  const status = reasons[data.reason];
  if (status >= 500 && !reply.raw.destroyed) request.log.error({ err: error }, "a request failed");
  if (!request.raw.complete) discardRest(request.raw);
  const body = { type: "about:blank", title: STATUS_CODES[status], status, ...data };
  void reply.code(status).type("application/problem+json").send(JSON.stringify(body));
}

/** Hanging up on a client that is still sending would lose it the answer, so it gets some time to finish or to stop. */
function discardRest(body: IncomingMessage): void {
  body.unpipe().resume();
  setTimeout(() => body.complete || body.socket.destroy(), LINGER_MS).unref();
}

function toProblem(error: FastifyError | Problem): Problem {
  if (error instanceof Problem) return error;
  const { statusCode = 500, message } = error;
  if (statusCode === 413) return new Problem("LIMIT_EXCEEDED", message);
  if (statusCode === 415) {
    return new Problem(
      "UNSUPPORTED_FORMAT",
      "Send JSON with Content-Type: application/json, and files as multipart/form-data.",
    );
  }
  if (statusCode < 500) return new Problem("INVALID_REQUEST", message);
  if (error.code === "ENOSPC") return new Problem("UNAVAILABLE", "The service's disk is full.");
  return new Problem("INTERNAL", "Something went wrong in the service. Its log has the cause.");
}
