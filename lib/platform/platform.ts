import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Logger } from "pino";
import { messageOf, Problem } from "../problem.ts";
import { Cache } from "./cache.ts";
import { Changes } from "./changes.ts";
import { ComputePool } from "./compute/pool.ts";
import type { Config } from "./config.ts";
import { claimDatabase } from "./database/claim.ts";
import { connectDatabase, type Database } from "./database/client.ts";
import { startEmbeddedPostgres } from "./database/embedded.ts";
import { migrate } from "./database/migrate.ts";
import { Queue, startBoss } from "./queue.ts";
import { Scratch } from "./scratch.ts";
import { keys, LocalStore, type Store } from "./store.ts";
import type { Teardown } from "./teardown.ts";

/** What the services in one process share. */
export interface Platform {
  config: Config;
  log: Logger;
  teardown: Teardown;
  db: Database;
  queue: Queue;
  changes: Changes;
  store: Store;
  scratch: Scratch;
  cache: Cache;
  pool: ComputePool;
}

export async function openPlatform(config: Config, log: Logger, teardown: Teardown): Promise<Platform> {
  await mkdir(config.stateDir, { recursive: true }).catch((error: unknown) => {
    throw new Problem("UNAVAILABLE", `Cannot create the state folder (${messageOf(error)}). Set BALLAST_STATE_DIR.`);
  });
  const postgres = config.databaseUrl ? undefined : await startEmbeddedPostgres(config.stateDir);
  const url = postgres?.url ?? config.databaseUrl!;
  const refusal = postgres ? `${config.stateDir}. Stop it, or set BALLAST_STATE_DIR.` : "the database of DATABASE_URL.";
  teardown.add(await claimDatabase(url, refusal));
  // Only now is it known that the server is not another instance's.
  teardown.add(() => postgres?.stop());
  await migrate(url);
  const db = connectDatabase(url);
  teardown.add(() => db.$disconnect());

  const boss = await startBoss(url, log);
  teardown.add(() => boss.stop({ timeout: 5000 }));
  const changes = new Changes();
  teardown.add(await changes.listen(boss));

  const store = new LocalStore(join(config.stateDir, "store"));
  const scratch = new Scratch(join(config.stateDir, "scratch"), store);
  await scratch.open();
  // The cache's index is in memory, and its objects are not flushed, so it does not outlive the process.
  await store.remove(keys.cache());
  teardown.add(() => store.remove(keys.cache()));
  const cache = new Cache(store, scratch, config.cacheBytes);

  const pool = new ComputePool(config, log);
  teardown.add(() => pool.close());
  return { config, log, teardown, db, queue: new Queue(boss, log), changes, store, scratch, cache, pool };
}
