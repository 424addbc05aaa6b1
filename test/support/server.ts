import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, expect } from "vitest";
import { packageFile } from "#lib/package-file";
import { blobs } from "./tables.ts";

export const temporaryFolder = () => mkdtempSync(join(tmpdir(), "ballast-test-"));

/** Starts `ballast serve` as a user would. Rejects with its error output if it ends before it is ready. */
export async function startServer(stateDir: string, env = {}) {
  const child = spawn(process.execPath, [packageFile("dist/cli/main.js"), "serve"], {
    env: {
      PATH: process.env.PATH,
      BALLAST_STATE_DIR: stateDir,
      BALLAST_HTTP_PORT: "0",
      BALLAST_GRPC_PORT: "0",
      BALLAST_THREADS: "2",
      ...env,
    },
    detached: true,
  });
  let stderr = "";
  child.stderr.on("data", (chunk) => (stderr += chunk));
  const exited = once(child, "exit");
  const logs: any[] = [];
  const addresses = await new Promise<any>((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      logs.push(JSON.parse(line));
      if (logs.at(-1).grpc) resolve(logs.at(-1));
    });
    child.once("close", () => reject(new Error(stderr)));
  });

  async function send(method: string, path: string, body?: unknown, headers = {}) {
    const json = body !== undefined && !(body instanceof FormData);
    const response = await fetch(addresses.http + path, {
      method,
      headers: { ...(json && { "content-type": "application/json" }), ...headers },
      body: json ? JSON.stringify(body) : (body as FormData),
    });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }
  const get = async (path: string) => (await send("GET", path)).body;

  /** Creates a resource, and gives it once its status is final. */
  async function finish(collection: string, body: unknown) {
    const created = await send("POST", `/${collection}`, body);
    expect(created.status, JSON.stringify(created.body)).toBe(202);
    return get(`${created.headers.get("location")}?wait=55`);
  }

  return {
    url: addresses.http as string,
    grpc: addresses.grpc as string,
    pid: child.pid!,
    stateDir,
    logs,
    send,
    get,
    finish,
    upload: (content, options = {}, labels?) => finish("datasets", uploadForm(content, options, labels)),
    /** Runs an experiment to its end. */
    async run(request) {
      const experiment = await finish("experiments", request);
      const { trials } = await get(`/experiments/${experiment.id}/trials?pageSize=1000`);
      return { experiment, trials, results: await get(`/experiments/${experiment.id}/results`) };
    },
    /** The files in the store and the scratch folder. */
    files: () =>
      ["store", "scratch"]
        .filter((name) => existsSync(join(stateDir, name)))
        .flatMap((name) => readdirSync(join(stateDir, name), { recursive: true, withFileTypes: true }))
        .filter((entry) => entry.isFile())
        .map((entry) => relative(stateDir, join(entry.parentPath, entry.name)))
        .sort(),
    /** Signals the whole process group, as a terminal does, and gives the exit code. */
    async stop(signal: NodeJS.Signals = "SIGINT") {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid!, signal);
      return (await exited)[0];
    },
  };
}

export type Server = Awaited<ReturnType<typeof startServer>>;

/** One server for all tests of a file. */
export function useServer(env = {}) {
  const server = {} as Server;
  beforeAll(async () => void Object.assign(server, await startServer(temporaryFolder(), env)));
  afterAll(async () => {
    await server.stop();
    rmSync(server.stateDir, { recursive: true });
  });
  return server;
}

export function uploadForm(content, options = {}, labels?) {
  const form = new FormData();
  form.set("file", new Blob([content]), "data.csv");
  if (labels) form.set("labels", new Blob([labels]), "labels");
  form.set("options", JSON.stringify(options));
  return form;
}

export function csvOf({ cells, labels }, names: string[] = ["ok", "fraud", "error"]) {
  const header = [...cells[0].map((_, j) => `x${j}`), "label"];
  return [header, ...cells.map((row, i) => [...row, names[labels[i]]])].map((row) => row.join()).join("\n");
}

export const blobsCsv = (counts: number[], options = {}) => csvOf(blobs(counts, 4, options));

export const postgresPid = (stateDir: string) =>
  Number.parseInt(readFileSync(join(stateDir, "postgres/postmaster.pid"), "utf8"));

/** An experiment that is over in a moment. */
export const quick = {
  split: { kind: "holdout" },
  treatments: [],
  learners: [{ kind: "mlp", hidden: [8], epochs: 20, batchSize: 32, learningRate: 0.01 }],
  decision: { kind: "argmax" },
};

/** One that runs until it is stopped. */
export const endless = { ...quick, learners: [{ kind: "mlp", hidden: [256, 256], epochs: 10_000, batchSize: 4 }] };
