import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chown, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { messageOf, Problem } from "../../problem.ts";
import { postgresPrograms, postgresUser } from "./postgres-programs.ts";

export interface EmbeddedPostgres {
  url: string;
  stop(): Promise<void>;
}

/** Starts the state folder's own Postgres on a free loopback port, or adopts it if it is still running. */
export async function startEmbeddedPostgres(stateDir: string): Promise<EmbeddedPostgres> {
  const dataDir = join(stateDir, "postgres");
  const passwordFile = join(stateDir, "postgres-password");
  if (!existsSync(dataDir)) await initialise(dataDir, passwordFile);
  const password = await readFile(passwordFile, "utf8");
  const run = await postgresPrograms(dataDir);

  if (
    await run("pg_ctl", ["status"]).then(
      () => false,
      () => true,
    )
  ) {
    const settings = `-p ${await freePort()} -h 127.0.0.1 -k '' -c jit=off -c log_checkpoints=off`;
    await run("pg_ctl", ["start", "--wait", "--log=server.log", `--options=${settings}`]).catch((error: unknown) => {
      throw new Problem("UNAVAILABLE", `Postgres did not start; see ${dataDir}/server.log. ${messageOf(error)}`);
    });
  }
  const port = (await readFile(join(dataDir, "postmaster.pid"), "utf8")).split("\n")[3];
  const url = `postgresql://ballast:${password}@127.0.0.1:${port}/postgres`;

  return { url, stop: () => run("pg_ctl", ["stop", "--wait", "--mode=fast"]) };
}

/** Builds the data folder under another name, so that an interrupted first start leaves no half-made one. */
async function initialise(dataDir: string, passwordFile: string): Promise<void> {
  const draft = `${dataDir}-draft`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  const password = randomBytes(24).toString("hex");
  await writeFile(passwordFile, password, { mode: 0o600, flush: true });
  if (postgresUser) await chown(draft, postgresUser.uid, postgresUser.gid);
  const run = await postgresPrograms(draft);
  await run("initdb", ["--username=ballast", "--auth=reject", "--encoding=UTF8"]);
  await run("postgres", ["--single", "postgres"], `ALTER ROLE ballast PASSWORD '${password}'\n`);
  await writeFile(join(draft, "pg_hba.conf"), "host all ballast 127.0.0.1/32 scram-sha-256\n", { flush: true });
  await rename(draft, dataDir);
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
