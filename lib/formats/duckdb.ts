import { join } from "node:path";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { messageOf, Problem } from "../problem.ts";

/** Where a piece of work on files runs. */
export interface Workspace {
  /** A folder of its own, which is removed afterwards. Every file that DuckDB reads or writes lies in it. */
  folder: string;
  threads: number;
  memoryBytes: number;
}

export function sqlText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** Runs `work` on a fresh DuckDB that downloads nothing and sees no file outside the workspace. */
export async function withDuckDb<T>(workspace: Workspace, work: (db: DuckDBConnection) => Promise<T>): Promise<T> {
  const instance = await DuckDBInstance.create(":memory:", {
    threads: String(workspace.threads),
    memory_limit: `${Math.floor(workspace.memoryBytes / 2)}B`,
    temp_directory: join(workspace.folder, "spill"),
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
  });
  const db = await instance.connect();
  try {
    await db.run(`SET allowed_directories = [${sqlText(workspace.folder)}]; SET enable_external_access = false`);
    return await work(db);
  } catch (error) {
    if (!messageOf(error).includes("Out of Memory Error")) throw error;
    const allowed = `${(workspace.memoryBytes / 2 ** 30).toFixed(1)} GiB`;
    throw new Problem("LIMIT_EXCEEDED", `The table needs more than the ${allowed} that BALLAST_MEMORY_BYTES allows.`);
  } finally {
    db.closeSync();
    instance.closeSync();
  }
}
