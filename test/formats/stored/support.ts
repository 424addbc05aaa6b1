import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { DuckDBConnection } from "@duckdb/node-api";
import { sqlText, type Workspace, withDuckDb } from "#lib/formats/duckdb";
import type { Column } from "#lib/formats/profile";

export async function inWorkspace<T>(work: (db: DuckDBConnection, workspace: Workspace) => Promise<T>) {
  const workspace = { folder: mkdtempSync(join(tmpdir(), "ballast-")), threads: 2, memoryBytes: 2 ** 31 };
  try {
    return await withDuckDb(workspace, (db) => work(db, workspace));
  } finally {
    rmSync(workspace.folder, { recursive: true });
  }
}

export async function query(db: DuckDBConnection, sql: string) {
  return (await db.runAndReadAll(sql)).getRowsJS() as any[][];
}

/** A column whose `sql` gives row `i`. */
export type ColumnSpec = Partial<Column> & { name: string; sql: string };

export const labelColumn = (sql: string, name = "class"): ColumnSpec => ({
  name,
  sql,
  type: "categorical",
  role: "label",
});

/** SQL that takes row i's value from a list. */
export const listed = (type: string, ...values: (string | number | bigint | null)[]) =>
  `[${values.map((value) => `${value === null ? "NULL" : sqlText(String(value))}::${type}`).join()}][i + 1]`;

/** A dataset in the stored layout. */
export async function store(db: DuckDBConnection, { folder }: Workspace, rows: number, specs: ColumnSpec[]) {
  const path = join(folder, "dataset.parquet");
  const list = specs.map(({ sql }, j) => `${sql} AS c${j}`).join();
  await db.run(`COPY (SELECT ${list} FROM range(${rows}) t(i)) TO ${sqlText(path)} (ROW_GROUP_SIZE 4096)`);
  const [present] = await query(db, `SELECT count(COLUMNS(*)) FROM ${sqlText(path)}`);
  const columns = specs.map(
    ({ name, type = "numeric", role = "feature", whole = false }, j): Column => ({
      name,
      type,
      role,
      whole,
      missing: rows - Number(present[j]),
    }),
  );
  const label = columns.findIndex(({ role }) => role === "label");
  const counts = await query(db, `SELECT c${label}, count(*)::INTEGER FROM ${sqlText(path)} GROUP BY 1 ORDER BY 1`);
  const classes = counts.map(([name, count]) => ({ label: name, count }));
  return { path, profile: { rows, label: columns[label].name, columns, classes } };
}
