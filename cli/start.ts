import type { Logger } from "pino";
import { evaluationContract } from "../lib/contracts/evaluation.ts";
import { samplingContract } from "../lib/contracts/sampling.ts";
import type { Config } from "../lib/platform/config.ts";
import { openPlatform } from "../lib/platform/platform.ts";
import { connectRpc } from "../lib/platform/rpc/client.ts";
import { Teardown } from "../lib/platform/teardown.ts";
import { startEvaluation } from "../services/evaluation/service.ts";
import { type Addresses, startGateway } from "../services/gateway/service.ts";
import { startSampling } from "../services/sampling/service.ts";
import { startTraining } from "../services/training/service.ts";

/**
 * Hosts all four services in this process, on loopback gRPC, for as long as `use` runs. `stopping` aborts at Ctrl-C or
 * a like signal. Everything is stopped afterwards, Postgres included, whatever happens.
 */
export async function withBallast(
  config: Config,
  log: Logger,
  use: (addresses: Addresses, stopping: AbortSignal) => Promise<void>,
): Promise<void> {
  const stopping = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stopping.abort());
  const teardown = new Teardown(log);
  try {
    const platform = await openPlatform(config, log, teardown);
    const named = (service: string): typeof platform => ({ ...platform, log: log.child({ service }) });
    const sampling = connectRpc(samplingContract, await startSampling(named("sampling")), teardown);
    const evaluation = connectRpc(evaluationContract, await startEvaluation(named("evaluation")), teardown);
    // Running jobs go back to the queue while the services that they call are still there.
    teardown.add(() => platform.queue.close());
    await startTraining(named("training"), sampling, evaluation);
    const addresses = await startGateway(named("gateway"), sampling, evaluation);
    if (!stopping.signal.aborted) await use(addresses, stopping.signal);
  } finally {
    await teardown.run();
  }
}
