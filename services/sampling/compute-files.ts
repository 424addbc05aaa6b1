// Runs in a compute process.
import type { RecipePack } from "../../lib/folds/fold.ts";
import { type Workspace, withDuckDb } from "../../lib/formats/duckdb.ts";
import { ingest } from "../../lib/formats/ingest.ts";
import { exportRows } from "../../lib/formats/stored/export.ts";
import { plainRecipe } from "../../lib/ml/table/rows.ts";
import type { Table } from "../../lib/ml/table/table.ts";
import type { Host } from "../../lib/platform/compute/protocol.ts";
import { readPack } from "../../lib/platform/pack.ts";

interface InWorkspace {
  workspace: Omit<Workspace, "threads">;
}

export function ingestUpload(
  { workspace, ...request }: Parameters<typeof ingest>[0] & InWorkspace,
  host: Host,
): ReturnType<typeof ingest> {
  return ingest(request, workspace, host);
}

type WriteRows = Omit<Parameters<typeof exportRows>[0], "rows"> & InWorkspace & { table: string; recipe?: string };

export async function writeRows(
  { workspace, table: tablePath, recipe: recipePath, ...request }: WriteRows,
  host: Host,
): Promise<void> {
  const table = await readPack<Table>(tablePath);
  const recipe = recipePath === undefined ? plainRecipe(table) : (await readPack<RecipePack>(recipePath)).recipe;
  await host.withSpareThreads((threads) =>
    withDuckDb({ ...workspace, threads }, (db) => exportRows({ ...request, rows: { table, recipe } }, db)),
  );
}
