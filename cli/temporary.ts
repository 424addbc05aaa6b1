import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { readConfig } from "../lib/platform/config.ts";
import { Client } from "./client.ts";
import { withBallast } from "./start.ts";

/** Runs `use` against an instance of its own, on free ports and in a folder that is removed afterwards. */
export async function withTemporaryBallast(
  use: (client: Client, folder: string, url: string) => Promise<void>,
): Promise<void> {
  const stateDir = await mkdtemp(join(tmpdir(), "ballast-"));
  try {
    const config = { ...readConfig(process.env), stateDir, httpPort: 0, grpcPort: 0, databaseUrl: undefined };
    await withBallast(config, pino({ level: "warn" }, process.stderr), async ({ http }, stopping) => {
      await use(new Client(http, stopping), stateDir, http).catch((error: unknown) => {
        if (!stopping.aborted) throw error;
        process.exitCode = 130;
      });
    });
  } finally {
    await rm(stateDir, { recursive: true, force: true });
  }
}
