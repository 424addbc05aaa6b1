import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { DuckDBConnection } from "@duckdb/node-api";
import { expect } from "vitest";
import type { ArrayOptions } from "#lib/formats/arrays/choose";
import { readArrays } from "#lib/formats/arrays/read";
import type { Workspace } from "#lib/formats/duckdb";
import { defaultLimits, type Limits } from "#lib/limits";
import { inWorkspace } from "../stored/support.ts";

export const fixture = (name: string) => fileURLToPath(new URL(`../../fixtures/arrays/${name}`, import.meta.url));

/** A path, or a file's content. */
type File = string | Uint8Array;

export interface Reading extends ArrayOptions {
  labels?: File;
  limits?: Partial<Limits>;
  memoryBytes?: number;
  /** What to fetch from the table, which it calls `t`. */
  sql?: string;
}

export async function readIn(db: DuckDBConnection, workspace: Workspace, file: File, reading: Reading = {}) {
  const { labels, limits, memoryBytes = workspace.memoryBytes, sql = "FROM t", ...options } = reading;
  const upload = (given: File, name: string) => {
    if (typeof given === "string") return { path: given, name: basename(given) };
    writeFileSync(join(workspace.folder, name), given);
    return { path: join(workspace.folder, name), name };
  };
  const request = {
    file: upload(file, "data"),
    labels: labels === undefined ? undefined : upload(labels, "labels"),
    options,
    limits: { ...defaultLimits, ...limits },
  };
  const table = await readArrays(request, db, { ...workspace, memoryBytes });
  const result = await db.runAndReadAll(`WITH t AS (FROM ${table.relation}) ${sql}`);
  const rows = result.getRows().map((row) => row.map((cell) => (typeof cell === "bigint" ? Number(cell) : cell)));
  return { ...table, rows };
}

export const read = (file: File, reading?: Reading) =>
  inWorkspace((db, workspace) => readIn(db, workspace, file, reading));

/** What a Problem must match. */
export const problem = (reason: string, message: RegExp, path?: string) => ({
  reason,
  message: expect.stringMatching(message),
  ...(path && { errors: expect.arrayContaining([expect.objectContaining({ path })]) }),
});
