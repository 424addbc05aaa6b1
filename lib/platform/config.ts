import { readFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { resolve } from "node:path";
import envPaths from "env-paths";
import { z } from "zod";
import { defaultLimits, type Limits, limitVariable } from "../limits.ts";
import { Problem } from "../problem.ts";

export interface Config {
  host: string;
  httpPort: number;
  grpcPort: number;
  stateDir: string;
  threads: number;
  memoryBytes: number;
  cacheBytes: number;
  databaseUrl: string | undefined;
  logLevel: string;
  limits: Limits;
}

const port = z.coerce.number().int().min(0).max(65535);
const count = z.coerce.number().int().positive();

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

export function readConfig(env: NodeJS.ProcessEnv): Config {
  function read<T>(name: string, schema: z.ZodType<T>, fallback: T): T {
    if (!env[name]) return fallback;
    const parsed = schema.safeParse(env[name]);
    if (parsed.success) return parsed.data;
    throw new Problem("INVALID_REQUEST", `${name} is "${env[name]}". ${parsed.error.issues[0].message}.`);
  }
  const loopback = z.string().refine(isLoopback, "Ballast has no authentication, so it serves loopback addresses only");
  const logLevel = z.enum(["trace", "debug", "info", "warn", "error", "silent"]);
  const limits = { ...defaultLimits };
  for (const name of Object.keys(limits) as (keyof Limits)[])
    limits[name] = read(limitVariable(name), count, limits[name]);
  return {
    host: read("BALLAST_HOST", loopback, "127.0.0.1"),
    httpPort: read("BALLAST_HTTP_PORT", port, 8080),
    grpcPort: read("BALLAST_GRPC_PORT", port, 50051),
    stateDir: resolve(read("BALLAST_STATE_DIR", z.string(), defaultStateDir())),
    threads: read("BALLAST_THREADS", count.max(1024), allowedCores()),
    memoryBytes: read("BALLAST_MEMORY_BYTES", count, Math.min(totalmem(), process.constrainedMemory() || Infinity)),
    cacheBytes: read("BALLAST_CACHE_BYTES", count, 8 * 2 ** 30),
    databaseUrl: env.DATABASE_URL || undefined,
    logLevel: read("BALLAST_LOG_LEVEL", logLevel, "info"),
    limits,
  };
}

function defaultStateDir(): string {
  return process.getuid?.() === 0 ? "/var/lib/ballast" : envPaths("ballast", { suffix: "" }).data;
}

/** Node 20 counts the host's cores even where a container's quota allows fewer. */
function allowedCores(): number {
  try {
    const [quota, period] = readFileSync("/sys/fs/cgroup/cpu.max", "utf8").split(" ").map(Number);
    return Math.min(availableParallelism(), Math.ceil(quota / period) || Infinity);
  } catch {
    return availableParallelism();
  }
}
