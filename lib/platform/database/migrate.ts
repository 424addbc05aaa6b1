import { createHash, randomUUID } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { packageFile } from "../../package-file.ts";
import { Problem } from "../../problem.ts";
import { connectClient } from "./claim.ts";

const MIGRATION_LOCK = 0x62616c02;

/** Prisma's own record of migrations, so that its tools can read this database. */
const HISTORY_TABLE = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id varchar(36) PRIMARY KEY, checksum varchar(64) NOT NULL, finished_at timestamptz,
  migration_name varchar(255) NOT NULL, logs text, rolled_back_at timestamptz,
  started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count integer NOT NULL DEFAULT 0)`;

/** Applies the migrations that the database lacks, each in one transaction. Safe when replicas start together. */
export async function migrate(url: string): Promise<void> {
  const folder = packageFile("prisma/migrations");
  const names = (await readdir(folder)).filter((name) => /^\d/.test(name)).sort();
  const client = await connectClient(url);
  try {
    await client.query("SELECT pg_advisory_lock($1)", [MIGRATION_LOCK]);
    await client.query(HISTORY_TABLE);
    const history = await client.query<{ name: string }>("SELECT migration_name AS name FROM _prisma_migrations");
    const applied = history.rows.map(({ name }) => name);
    const foreign = applied.find((name) => !names.includes(name));
    if (foreign) {
      const detail = `The database has the migration ${foreign}, from a newer Ballast or another program.`;
      throw new Problem("UNAVAILABLE", `${detail} Upgrade Ballast, or give it a database of its own.`);
    }
    for (const name of names.filter((candidate) => !applied.includes(candidate))) {
      const sql = await readFile(join(folder, name, "migration.sql"), "utf8");
      await client.query("BEGIN");
      await client.query(sql);
      await client.query(
        `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
         VALUES ($1, $2, $3, now(), 1)`,
        [randomUUID(), createHash("sha256").update(sql).digest("hex"), name],
      );
      await client.query("COMMIT");
    }
  } finally {
    await client.end();
  }
}
