import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    // Tests import the build (`#lib/…`), as Node runs it: worker threads and child processes need it anyway.
    server: { deps: { external: [/\/dist\//] } },
  },
});
