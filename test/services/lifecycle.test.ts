import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { packageFile } from "#lib/package-file";
import { startEmbeddedPostgres } from "#lib/platform/database/embedded";
import { blobsCsv, postgresPid, quick, startServer, temporaryFolder } from "../support/server.ts";

function folder() {
  const path = temporaryFolder();
  onTestFinished(() => rmSync(path, { recursive: true }));
  return path;
}

async function start(stateDir: string, env = {}) {
  const server = await startServer(stateDir, env);
  onTestFinished(() => server.stop());
  return server;
}

const processes = () =>
  execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
const childrenOf = (pid: number) =>
  processes()
    .filter(({ parent }) => parent === pid)
    .map((child) => child.pid);

const grid = {
  ...quick,
  repeats: 6,
  treatments: [{ steps: [{ kind: "smote" }, { kind: "enn" }] }],
  learners: [{ kind: "mlp", hidden: [32], epochs: 100, batchSize: 16 }],
};

/** Starts the grid, and gives its path once some of it is done and the rest is not. */
async function halfway(server) {
  const { id } = await server.upload(blobsCsv([400, 40]));
  const path = `/experiments/${(await server.send("POST", "/experiments", { ...grid, datasets: [{ id }] })).body.id}`;
  await vi.waitFor(async () => expect((await server.get(path)).progress.done).toBeGreaterThan(0), {
    timeout: 30_000,
    interval: 10,
  });
  return path;
}

async function numbersOf(server, path: string) {
  expect(await server.get(`${path}?wait=50`)).toMatchObject({ status: "succeeded", progress: { done: 12, failed: 0 } });
  return (await server.get(`${path}/trials`)).trials.map(({ metrics }) => metrics);
}

let undisturbed;

test("runs on an outside Postgres, with one thread", async () => {
  const postgres = await startEmbeddedPostgres(folder());
  onTestFinished(() => postgres.stop());
  const server = await start(folder(), { DATABASE_URL: postgres.url, BALLAST_THREADS: "1" });
  undisturbed = await numbersOf(server, await halfway(server));
  expect(existsSync(join(server.stateDir, "postgres"))).toBe(false);
  await expect(startServer(folder(), { DATABASE_URL: postgres.url })).rejects.toThrow(/Another Ballast is using/);
});

test("Ctrl-C stops every process, and the next start finishes the work with the same numbers", async () => {
  const first = await start(folder(), { BALLAST_THREADS: "3" });
  const path = await halfway(first);
  const started = [postgresPid(first.stateDir), ...childrenOf(first.pid)];
  expect(await first.stop()).toBe(0);
  await vi.waitFor(() => expect(processes().filter(({ pid }) => started.includes(pid))).toEqual([]));
  expect(first.logs.filter(({ level }) => level >= 40)).toEqual([]);
  expect(await numbersOf(await start(first.stateDir), path)).toEqual(undisturbed);
});

test("after kill -9, the next start adopts Postgres and finishes the work", async () => {
  const first = await start(folder());
  const path = await halfway(first);
  await first.stop("SIGKILL");
  const orphan = postgresPid(first.stateDir);
  const second = await start(first.stateDir);
  expect(postgresPid(second.stateDir)).toBe(orphan);
  expect(await numbersOf(second, path)).toEqual(undisturbed);
});

test("a compute process that is killed costs a retry and nothing else", async () => {
  const server = await start(folder());
  const path = await halfway(server);
  for (const pid of childrenOf(server.pid)) process.kill(pid, "SIGKILL");
  expect(await numbersOf(server, path)).toEqual(undisturbed);
});

test("a start that cannot work says why, and leaves what is running alone", async () => {
  const server = await start(folder());
  await expect(startServer(server.stateDir)).rejects.toThrow(/Another Ballast is using/);
  const stateDir = folder();
  await expect(startServer(stateDir, { BALLAST_HTTP_PORT: new URL(server.url).port })).rejects.toThrow(
    /set BALLAST_HTTP_PORT/,
  );
  expect(existsSync(join(stateDir, "postgres/postmaster.pid"))).toBe(false);
  await expect(startServer(stateDir, { BALLAST_HOST: "0.0.0.0" })).rejects.toThrow(/loopback addresses only/);
  await expect(startServer(stateDir, { BALLAST_THREADS: "many" })).rejects.toThrow(/BALLAST_THREADS is "many"/);
  expect((await server.send("GET", "/readyz")).status).toBe(200);
});

test("the demo says that its data is generated, and prints a table", () => {
  const output = execFileSync(process.execPath, [packageFile("dist/cli/main.js"), "demo"], {
    encoding: "utf8",
    stdio: "pipe",
  });
  expect(output).toMatch(/generated data/);
  expect(output.match(/^\| [a-z+]+ +\| 0\.\d{3} /gm)).toHaveLength(6);
});
