import type { DuckDBConnection } from "@duckdb/node-api";
import { type Limits, limitVariable } from "../limits.ts";
import type { Host } from "../platform/compute/protocol.ts";
import { Problem } from "../problem.ts";
import { type Workspace, withDuckDb } from "./duckdb.ts";
import type { DatasetOptions } from "./options.ts";

export interface Upload {
  path: string;
  /** The caller's name for the file, which may say nothing about it. */
  name: string;
}

/** What every stage of one ingestion needs. */
export interface Job {
  options: DatasetOptions;
  limits: Limits;
  workspace: Omit<Workspace, "threads">;
  host: Host;
  /** Has a CSV file of any size read in blocks of this size. The dataset is the same. */
  blockBytes?: number;
  /** Where the dataset's Parquet file goes. */
  output: string;
  warn: (message: string) => void;
}

export interface SqlJob extends Job {
  workspace: Workspace;
  db: DuckDBConnection;
}

/** Starting DuckDB takes longer than reading a small text file, so only the readers that need it start it. */
export function withSql<T>(job: Job, work: (job: SqlJob) => Promise<T>): Promise<T> {
  return job.host.withSpareThreads((threads) => {
    const workspace = { ...job.workspace, threads };
    return withDuckDb(workspace, (db) => work({ ...job, workspace, db }));
  });
}

/** `what` is the start of a sentence, such as "The file has more columns". */
export function overLimit(what: string, limit: keyof Limits, limits: Limits, advice = ""): Problem {
  const detail = `${what} than the limit of ${limits[limit]} (${limitVariable(limit)}). ${advice}`;
  return new Problem("LIMIT_EXCEEDED", detail.trim());
}

export function checkColumnCount(count: number, limits: Limits): void {
  if (count > limits.columns) throw overLimit("The file has more columns", "columns", limits);
}

/** A value from the file, short enough for a message. */
export function quote(value: string): string {
  return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
}

export function quoteSome(values: string[], most = 8): string {
  const shown = values.slice(0, most).map(quote).join(", ");
  return values.length > most ? `${shown} and ${values.length - most} more` : shown;
}
