import { readFileSync } from "node:fs";
import { parse } from "npyjs";
import { expect, test } from "vitest";
import { gather } from "#lib/ml/arrays";
import { measure } from "#lib/ml/metrics/evaluate";
import { mlp } from "#lib/ml/networks/mlp";
import { scoreRows } from "#lib/ml/onnx/score";
import { smote } from "#lib/ml/samplers/over/smote";
import { cutRows } from "#lib/ml/splits/split";
import { plainRecipe, rowsOf } from "#lib/ml/table/rows";
import { dataFile, hasData } from "../../support/data.ts";
import { contextOf, tableOf } from "../../support/tables.ts";

const PUBLISHED_G_MEAN = 0.814;

function read(name: string) {
  const { data, shape, fortranOrder } = parse(
    Uint8Array.from(readFileSync(dataFile(`indian-pines/${name}.npy`))).buffer,
  );
  const [height, width, bands = 1] = shape;
  const at = (y: number, x: number, band: number) =>
    Number(data[fortranOrder ? y + height * (x + width * band) : (y * width + x) * bands + band]);
  return Array.from({ length: height * width }, (_, pixel) =>
    Array.from({ length: bands }, (_, band) => at(Math.floor(pixel / width), pixel % width, band)),
  );
}

test.skipIf(!hasData).each([{ epochs: 10 }, {}])("%j after SMOTE reaches the published g-mean", async (schedule) => {
  const table = tableOf(read("Indian_pines_corrected"), read("Indian_pines_gt").flat(), { whole: true });
  const cut = (ids: Int32Array, testShare: number) => {
    const parts = cutRows(gather(table.labels, ids), 17, { split: { kind: "holdout", testShare }, index: 0, seed: 42 });
    return [gather(ids, parts.training), gather(ids, parts.test)];
  };
  const [known, tested] = cut(table.source, 0.3);
  const [trained, validated] = "epochs" in schedule ? [known] : cut(known, 0.2);
  const rows = rowsOf(table, "standard", trained);
  const untreated = (ids: Int32Array) => ({ ...rows, recipe: plainRecipe(table, ids) });
  const context = contextOf({ threads: 2 });

  const training = await smote.apply(rows, smote.parameters.parse({}), context);
  const parameters = mlp.parameters.parse({ hidden: [60, 60, 60, 60], batchSize: 100, ...schedule });
  const { onnx } = await mlp.fit(training, validated && untreated(validated), parameters, context);
  const scores = await scoreRows(onnx, untreated(tested), context.threads);
  const scored = { scores, labels: gather(table.labels, tested), classes: table.classes };
  const zeros = table.classes.names.map(() => 0);
  expect(measure("gMean", scored, { slope: 1, biases: zeros }, { offsets: zeros })).toBeGreaterThan(PUBLISHED_G_MEAN);
});
