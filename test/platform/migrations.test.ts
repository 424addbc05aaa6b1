import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import pg from "pg";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packageFile } from "#lib/package-file";
import { startEmbeddedPostgres } from "#lib/platform/database/embedded";
import { migrate } from "#lib/platform/database/migrate";
import { temporaryFolder } from "../support/server.ts";

const folder = temporaryFolder();
let postgres;

beforeAll(async () => {
  postgres = await startEmbeddedPostgres(folder);
});

afterAll(async () => {
  await postgres.stop();
  rmSync(folder, { recursive: true });
});

async function query(url: string, sql: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

async function newDatabase(name: string) {
  await query(postgres.url, `CREATE DATABASE ${name}`);
  return postgres.url.replace(/postgres$/, name);
}

const catalogue = `
  SELECT * FROM (
    SELECT concat_ws(' ', table_name, column_name, udt_name, datetime_precision, is_nullable, column_default) AS line
      FROM information_schema.columns WHERE table_schema = 'public'
    UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
    UNION SELECT conname || ' ' || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace
    UNION SELECT enumtypid::regtype || ' ' || enumlabel FROM pg_enum
  ) AS lines WHERE line NOT LIKE '%_prisma_migrations%' ORDER BY line`;

test("the migrations build the database that the schema describes, even when replicas start together", async () => {
  const [migrated, direct] = [await newDatabase("migrated"), await newDatabase("direct")];
  await Promise.all([migrate(migrated), migrate(migrated), migrate(migrated)]);
  const args = ["scripts/schema-diff.mjs", "prisma/schema.prisma"].map(packageFile);
  await query(direct, execFileSync(process.execPath, args, { encoding: "utf8" }));
  const expected = await query(direct, catalogue);
  expect(expected.length).toBeGreaterThan(50);
  expect(await query(migrated, catalogue)).toEqual(expected);
});

test("a database from a newer release is refused", async () => {
  const url = await newDatabase("newer");
  await migrate(url);
  await query(url, "INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('x', 'x', '9999_later')");
  await expect(migrate(url)).rejects.toThrow(/9999_later, from a newer Ballast/);
});
