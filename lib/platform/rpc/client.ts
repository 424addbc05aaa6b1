import { type CallOptions, createChannel, createClient, type Metadata } from "nice-grpc";
import type { Teardown } from "../teardown.ts";
import { type Contract, definitionOf, type Service } from "./contract.ts";
import { problemIn } from "./errors.ts";
import { MAX_MESSAGE_BYTES } from "./server.ts";

type Call = (request: unknown, options: CallOptions) => Promise<unknown>;

/** A client whose calls throw the `Problem` that the service threw. */
export function connectRpc<C extends Contract>(
  contract: C,
  address: string,
  teardown: Pick<Teardown, "add">,
): Service<C> {
  const channel = createChannel(address, undefined, {
    "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
    // A proxy that the environment names for the outside world is no way to a sibling service.
    "grpc.enable_http_proxy": 0,
  });
  teardown.add(() => channel.close());
  const client = createClient(definitionOf(contract), channel) as Record<string, Call>;
  const calls = Object.keys(contract.methods).map((method) => [
    method,
    async (request: unknown, signal: AbortSignal): Promise<unknown> => {
      let trailer: Metadata | undefined;
      try {
        return await client[method](request, { signal, onTrailer: (received) => (trailer = received) });
      } catch (error) {
        throw problemIn(trailer) ?? error;
      }
    },
  ]);
  return Object.fromEntries(calls) as Service<C>;
}
