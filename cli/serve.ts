import { once } from "node:events";
import { pino } from "pino";
import { readConfig } from "../lib/platform/config.ts";
import { withBallast } from "./start.ts";

export async function serve(): Promise<void> {
  const config = readConfig(process.env);
  const log = pino({ level: config.logLevel });
  await withBallast(config, log, async (addresses, stopping) => {
    log.info(
      { ...addresses, stateDir: config.stateDir, threads: config.threads },
      `Ballast is ready at ${addresses.http}`,
    );
    await once(stopping, "abort");
    log.info("stopping");
  });
}
