import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Runs a program from the project's root, with its output on stderr, and ends this process if it fails. */
export function run(program, args, env = {}) {
  const PATH = join(root, "node_modules", ".bin") + delimiter + process.env.PATH;
  const { status, error } = spawnSync(program, args, {
    cwd: root,
    stdio: ["ignore", 2, 2],
    env: { ...process.env, PATH, ...env },
  });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}
