import { isIPv6 } from "node:net";
import { type CallContext, createServer, ServerError, Status } from "nice-grpc";
import { HealthDefinition, HealthServiceImpl } from "nice-grpc-server-health";
import { ServerReflection, ServerReflectionService } from "nice-grpc-server-reflection";
import { messageOf, Problem } from "../../problem.ts";
import { parseRequest } from "../../spec/parse.ts";
import type { Platform } from "../platform.ts";
import { type Contract, definitionOf, descriptorSet, type Service } from "./contract.ts";
import { toServerError } from "./errors.ts";

export const MAX_MESSAGE_BYTES = 256 * 2 ** 20;

export function hostAndPort(host: string, port: number): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** Serves a contract, with health and reflection, until teardown. Gives the address. */
export async function serveRpc<C extends Contract>(
  { log, teardown }: Platform,
  contract: C,
  service: Service<C>,
  { host, port } = { host: "127.0.0.1", port: 0 },
): Promise<string> {
  const handlers = Object.entries(contract.methods).map(([method, schemas]) => [
    method,
    async (request: unknown, { signal, trailer }: CallContext): Promise<unknown> => {
      try {
        return await service[method](parseRequest(schemas.request, request) as never, signal);
      } catch (error) {
        if (error instanceof Problem) throw toServerError(error, trailer);
        if (!signal.aborted) log.error({ err: error, method }, "a call failed");
        throw new ServerError(Status.INTERNAL, messageOf(error));
      }
    },
  ]);
  const server = createServer({ "grpc.max_receive_message_length": MAX_MESSAGE_BYTES });
  server.add(definitionOf(contract), Object.fromEntries(handlers));
  server.add(HealthDefinition, HealthServiceImpl());
  server.add(ServerReflectionService, ServerReflection(descriptorSet, [contract.name]));
  const boundPort = await server.listen(hostAndPort(host, port));
  teardown.add(() => server.forceShutdown());
  return hostAndPort(host, boundPort);
}
