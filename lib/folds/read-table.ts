// Runs in a compute process.
import { type Workspace, withDuckDb } from "../formats/duckdb.ts";
import type { Profile } from "../formats/profile.ts";
import { readFeatures, readLabels } from "../formats/stored/load.ts";
import { gather, range, where } from "../ml/arrays.ts";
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
      const classOf = Int32Array.from(classOfLabel(fold.task, profile.classes));
      const allLabels = await readLabels(dataset, db);
      for (let row = 0; row < allLabels.length; row++) allLabels[row] = classOf[allLabels[row]];
      let rows = classOf.includes(-1) ? where(allLabels.length, (row) => allLabels[row] >= 0) : undefined;
      const labelsOf = (): Int32Array => (rows ? gather(allLabels, rows) : allLabels);
      if (fold.cut) {
        const positions = cutRows(labelsOf(), classes.names.length, fold.cut)[side];
        rows = rows ? gather(rows, positions) : positions;
      }
      const source = rows ?? range(profile.rows);
      const loaded =
        names.length > 0
          ? await readFeatures(dataset, db, { rows, names })
          : { features: [], values: createMatrix(source.length, 0) };
      return { ...loaded, classes, labels: labelsOf(), source };
    }),
  );
  await writePack(output, table);
}
