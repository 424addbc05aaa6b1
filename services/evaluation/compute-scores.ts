// Runs in a compute process.
import { evaluate } from "../../lib/ml/metrics/evaluate.ts";
import type { Model } from "../../lib/ml/model.ts";
import { scoreRows } from "../../lib/ml/onnx/score.ts";
import { plainRecipe } from "../../lib/ml/table/rows.ts";
import type { Table } from "../../lib/ml/table/table.ts";
import type { Host } from "../../lib/platform/compute/protocol.ts";
import { readPack } from "../../lib/platform/pack.ts";
import type { Score } from "../../lib/spec/results.ts";

export async function score(files: { model: string; table: string }, { threads }: Host): Promise<Score> {
  const [model, table] = await Promise.all([readPack<Model>(files.model), readPack<Table>(files.table)]);
  const { labels, classes } = table;
  const scores = await scoreRows(model.onnx, { table, encoding: model.encoding, recipe: plainRecipe(table) }, threads);
  const found = evaluate({ scores, labels, classes }, model.calibration, model.decision);
  return {
    ...found,
    recallByClass: classes.names.map((label, index) => ({ label, recall: found.recallByClass[index] })),
    confusion: { labels: classes.names, counts: found.confusion },
  };
}
