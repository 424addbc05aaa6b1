// Prints the SQL that turns one Prisma schema into another, with Prisma's WebAssembly engine (its native one is a
// download from outside the registry). Usage, after a build: node scripts/schema-diff.mjs [OLD.prisma] NEW.prisma
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as glue from "@prisma/schema-engine-wasm/schema_engine_bg";
import { startEmbeddedPostgres } from "#lib/platform/database/embedded";

const wasmUrl = new URL("schema_engine_bg.wasm", import.meta.resolve("@prisma/schema-engine-wasm"));
const { instance } = await WebAssembly.instantiate(readFileSync(wasmUrl), { "./schema_engine_bg.js": glue });
glue.__wbg_set_wasm(instance.exports);
instance.exports.__wbindgen_start();

const [to, from] = process.argv.slice(2).reverse();
const target = (path) => ({ tag: "schemaDatamodel", files: [{ path, content: readFileSync(path, "utf8") }] });

// The engine asks a server for its version, even to compare two files.
const folder = mkdtempSync(join(tmpdir(), "ballast-schema-"));
const postgres = await startEmbeddedPostgres(folder);
try {
  const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaPg({ connectionString: postgres.url }));
  const engine = await glue.SchemaEngine.new({ datamodels: [[to, readFileSync(to, "utf8")]] }, () => {}, adapter);
  const { stdout } = await engine.diff({
    from: from ? target(from) : { tag: "empty" },
    to: target(to),
    script: true,
    exitCode: null,
    filters: { externalTables: [], externalEnums: [] },
  });
  process.stdout.write(stdout);
} finally {
  await postgres.stop();
  rmSync(folder, { recursive: true });
}
