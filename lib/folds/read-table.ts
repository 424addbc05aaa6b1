// Runs in a compute process.
import { type Workspace, withDuckDb } from "../formats/duckdb.ts";
import type { Profile } from "../formats/profile.ts";
import { readFeatures, readLabels } from "../formats/stored/load.ts";
import { gather, where } from "../ml/arrays.ts";
import { cutRows } from "../ml/splits/split.ts";
import { createMatrix } from "../ml/table/matrix.ts";
import type { Table } from "../ml/table/table.ts";
import type { Host } from "../platform/compute/protocol.ts";
import { writePack } from "../platform/pack.ts";
import { classesOf, classOfLabel } from "../spec/task.ts";
import type { TableRequest } from "./tables.ts";

interface ReadTable extends TableRequest {
  dataset: { path: string; profile: Profile };
  workspace: Omit<Workspace, "threads">;
  output: string;
}

export async function readTable(
  { fold, side, names, dataset, workspace, output }: ReadTable,
  host: Host,
): Promise<void> {
  const { profile } = dataset;
  names ??= profile.columns.filter(({ role }) => role === "feature").map(({ name }) => name);
  const table = await host.withSpareThreads((threads) =>
    withDuckDb({ ...workspace, threads }, async (db): Promise<Table> => {
      const classes = classesOf(fold.task);
      const allLabels = gather(
        Int32Array.from(classOfLabel(fold.task, profile.classes)),
        await readLabels(dataset, db),
      );
      let source = where(allLabels.length, (row) => allLabels[row] >= 0);
      if (fold.cut) source = gather(source, cutRows(gather(allLabels, source), classes.names.length, fold.cut)[side]);
      const rows = source.length < profile.rows ? source : undefined;
      const loaded =
        names.length > 0
          ? await readFeatures(dataset, db, { rows, names })
          : { features: [], values: createMatrix(source.length, 0) };
      return { ...loaded, classes, labels: gather(allLabels, source), source };
    }),
  );
  await writePack(output, table);
}
