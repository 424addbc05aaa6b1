import { execFile, execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { packageFile } from "../lib/package-file.ts";
import { Problem } from "../lib/problem.ts";

/** Calls `module.function` under `bench/peers`, in a process of its own. */
export type Python = <Result = void>(name: string, args?: object) => Promise<Result>;

export function findPython(): Python {
  const python = process.env.BALLAST_BENCH_PYTHON ?? createEnvironment();
  // Settings that pin OpenBLAS to an older processor would handicap the peers.
  const { OPENBLAS_CORETYPE: _type, OPENBLAS_L2_SIZE: _size, ...env } = process.env;
  return async (name, args = {}) => {
    const command = [packageFile("bench/peers/main.py"), name, JSON.stringify(args)];
    const { stdout } = await promisify(execFile)(python, command, { env, maxBuffer: 2 ** 26 });
    return JSON.parse(stdout.trim().split("\n").at(-1)!);
  };
}

function createEnvironment(): string {
  const prefix = packageFile(".cache/peers");
  const python = `${prefix}/bin/python`;
  if (existsSync(python)) return python;
  try {
    const args = ["create", "--yes", "--prefix", prefix, "--file", packageFile("bench/environment.yml")];
    execFileSync("micromamba", args, { stdio: ["ignore", 2, 2] });
    return python;
  } catch {
    const advice =
      "Install micromamba, or set BALLAST_BENCH_PYTHON to a Python that has the packages of bench/environment.yml.";
    throw new Problem("UNAVAILABLE", `The peers could not be installed. ${advice}`);
  }
}
