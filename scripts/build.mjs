// Builds dist/. Each part is skipped while its output is newer than its sources.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { root, run } from "./run.mjs";

process.chdir(root);

function isStale(output, sourceFolder) {
  const builtMs = statSync(output, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const sources = readdirSync(sourceFolder, { recursive: true, encoding: "utf8" });
  return sources.some((source) => statSync(`${sourceFolder}/${source}`).mtimeMs > builtMs);
}

const prismaClient = "lib/platform/database/generated/client.ts";
if (isStale(prismaClient, "prisma")) {
  // `generate` never runs the native schema engine, but downloads it unless this names an existing file.
  run("prisma", ["generate", "--no-hints"], { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" });
}

mkdirSync("dist", { recursive: true });
if (isStale("dist/protos.binpb", "proto")) run("buf", ["build", "--output", "dist/protos.binpb"]);

/** A decorator on a function is no TypeScript, so kernels keep it in a comment, where the linter passes over it. */
function readFile(name, folder) {
  const path = resolve(folder, name);
  return existsSync(path) ? readFileSync(path, "utf8").replaceAll("/* @inline */", "@inline") : null;
}

// Each top-level file of the folder is one module. `*.shared.ts` runs on memory that threads share.
const kernels = "lib/ml/kernels/assembly";
for (const file of readdirSync(kernels).filter((name) => name.endsWith(".ts"))) {
  const output = `dist/lib/ml/kernels/${file.split(".")[0]}.wasm`;
  if (!isStale(output, kernels)) continue;
  const flags = ["-O3", "--enable", "simd", "--runtime", "stub", "--noAssert", "--importMemory"];
  if (file.endsWith(".shared.ts")) flags.push("--enable", "threads", "--sharedMemory", "--maximumMemory", "65536");
  const asc = await import("assemblyscript/asc");
  const { error } = await asc.main([`${kernels}/${file}`, "--outFile", output, ...flags], {
    stderr: process.stderr,
    readFile,
  });
  if (error) process.exit(1);
}

run("tsc", []);
