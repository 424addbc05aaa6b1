#!/usr/bin/env node
import { program } from "commander";
import { version } from "../lib/package-file.ts";
import { Problem } from "../lib/problem.ts";

program
  .name("ballast")
  .description("Finds out which way of handling class imbalance works on your data.")
  .version(version);
program
  .command("serve")
  .description("serve the HTTP and gRPC APIs until Ctrl-C; settings come from the environment")
  .action(async () => (await import("./serve.ts")).serve());
program
  .command("demo")
  .description("run an experiment on generated data, on a temporary instance")
  .action(async () => (await import("./demo.ts")).demo());

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof Problem ? `ballast: ${error.message}` : error);
  process.exitCode = 1;
}
