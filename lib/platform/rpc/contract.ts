import { readFileSync } from "node:fs";
import { createFileRegistry, type DescMethod, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import type { ServiceDefinition } from "nice-grpc";
import type { z } from "zod";
import { packageFile } from "../../package-file.ts";
import { decode, encode } from "./codec.ts";

/** `proto/`, compiled. */
export const descriptorSet = readFileSync(packageFile("dist/protos.binpb"));
const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, descriptorSet));

/** A service of `proto/`, with the zod schemas that its messages mirror. */
export interface Contract {
  name: string;
  methods: Record<string, { request: z.ZodType; response: z.ZodType }>;
}

export type Request<C extends Contract, M extends keyof C["methods"]> = z.output<C["methods"][M]["request"]>;
export type Response<C extends Contract, M extends keyof C["methods"]> = z.output<C["methods"][M]["response"]>;

/** A service as both its implementation and its clients see it. */
export type Service<C extends Contract> = {
  [M in keyof C["methods"]]: (request: Request<C, M>, signal: AbortSignal) => Promise<Response<C, M>>;
};

export function describedMethods(contract: Contract): Record<string, DescMethod> {
  return registry.getService(contract.name)!.method;
}

export function definitionOf(contract: Contract): ServiceDefinition {
  return Object.fromEntries(
    Object.entries(describedMethods(contract)).map(([key, { name, input, output }]) => [
      key,
      {
        path: `/${contract.name}/${name}`,
        requestStream: false,
        responseStream: false,
        requestSerialize: (value) => encode(input, value),
        requestDeserialize: (bytes) => decode(input, contract.methods[key].request, bytes),
        responseSerialize: (value) => encode(output, value),
        responseDeserialize: (bytes) => decode(output, contract.methods[key].response, bytes),
        options: {},
      },
    ]),
  );
}
