import { samplingContract } from "../../lib/contracts/sampling.ts";
import type { Platform } from "../../lib/platform/platform.ts";
import { serveRpc } from "../../lib/platform/rpc/server.ts";
import { exportRows } from "./export-rows.ts";
import { ingestHandler } from "./ingest.ts";
import { prepare } from "./prepare.ts";

/** Ingests datasets, cuts folds and runs steps. Gives its gRPC address. */
export async function startSampling(platform: Platform): Promise<string> {
  await platform.queue.work("ingest", ingestHandler(platform));
  return serveRpc(platform, samplingContract, {
    prepare: (request, signal) => prepare(platform, request, signal),
    exportRows: (request, signal) => exportRows(platform, request, signal),
  });
}
