import type { Evaluation } from "../../lib/contracts/evaluation.ts";
import { experimentsContract } from "../../lib/contracts/experiments.ts";
import type { Sampling } from "../../lib/contracts/sampling.ts";
import type { Platform } from "../../lib/platform/platform.ts";
import { serveRpc } from "../../lib/platform/rpc/server.ts";
import { messageOf, Problem } from "../../lib/problem.ts";
import { buildApp } from "./http/app.ts";
import { Datasets } from "./use-cases/datasets.ts";
import { Experiments } from "./use-cases/experiments.ts";
import { Resamples } from "./use-cases/resamples.ts";

export interface Addresses {
  http: string;
  grpc: string;
}

/** Serves the public API, over HTTP and gRPC, from the same use cases. */
export async function startGateway(platform: Platform, sampling: Sampling, evaluation: Evaluation): Promise<Addresses> {
  const { host, httpPort, grpcPort } = platform.config;
  const datasets = new Datasets(platform);
  const resamples = new Resamples(platform, datasets, sampling);
  const experiments = new Experiments(platform, datasets, evaluation);

  const grpc = await serveRpc(
    platform,
    experimentsContract,
    {
      createExperiment: ({ spec }) => experiments.create(spec),
      getExperiment: ({ id, wait }, signal) => experiments.get(id, wait, signal),
      cancelExperiment: ({ id }) => experiments.cancel(id),
      getResults: ({ id }, signal) => experiments.results(id, signal),
    },
    { host, port: grpcPort },
  ).catch(cannotListen("BALLAST_GRPC_PORT", grpcPort));

  const app = await buildApp({ platform, datasets, resamples, experiments, evaluation });
  platform.teardown.add(() => app.close());
  return { http: await app.listen({ host, port: httpPort }).catch(cannotListen("BALLAST_HTTP_PORT", httpPort)), grpc };
}

function cannotListen(variable: string, port: number): (error: unknown) => never {
  return (error) => {
    throw new Problem("UNAVAILABLE", `Cannot listen on port ${port}; set ${variable} to another. ${messageOf(error)}`);
  };
}
