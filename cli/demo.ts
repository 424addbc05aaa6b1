import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { seededRandom } from "../lib/ml/random.ts";
import type { Results } from "../lib/spec/results.ts";
import { withTemporaryBallast } from "./temporary.ts";
import { formatTable, withProgressBar } from "./terminal.ts";

const ROWS = 12_000;
const COLUMNS = 12;
const SHARES = { normal: 0.94, overload: 0.045, intrusion: 0.015 };

const experiment = {
  split: { kind: "kfold", folds: 5 },
  treatments: [["rus"], ["ros"], ["smote"], ["adasyn"], ["smote", "enn"]].map((kinds) => ({
    steps: kinds.map((kind) => ({ kind })),
  })),
  learners: [{ kind: "mlp", hidden: [32, 32], epochs: 8, batchSize: 100 }],
  metric: "gMean",
  decision: { kind: "argmax" },
};

export async function demo(): Promise<void> {
  await withTemporaryBallast(async (client, folder) => {
    const file = join(folder, "generated.csv");
    await writeFile(file, generateCsv());
    const dataset = await client.upload({ file }, { name: "the generated data" });
    const classes = dataset.classes!.map(({ label, count }) => `${count} ${label}`).join(", ");
    console.log(
      `Uploaded ${dataset.rows} rows of generated data (overlapping clouds, not real measurements): ${classes}.`,
    );
    console.log("Comparing five treatments with untreated training, over five folds.\n");
    const results = await withProgressBar((onProgress) =>
      client.runExperiment({ datasets: [{ id: dataset.id }], ...experiment }, onProgress),
    );
    console.log(`\n${resultsTable(results)}\n\n${results.verdict.summary}\n\nTo try your own data: npm start`);
  });
}

function generateCsv(): string {
  const random = seededRandom(1);
  const noise = (): number => 2 * (random() + random() + random() - 1.5);
  const lines = Object.entries(SHARES).flatMap(([label, share], index) =>
    Array.from({ length: ROWS * share }, () => {
      const values = Array.from({ length: COLUMNS }, (_, j) => noise() + (index > 0 && j % 4 === index ? 1.2 : 0));
      return [...values.map((value) => value.toFixed(4)), label].join();
    }),
  );
  return [[...Array.from({ length: COLUMNS }, (_, j) => `sensor${j + 1}`), "state"].join(), ...lines].join("\n");
}

function resultsTable({ arms }: Results): string {
  const figure = (value: number | null): string => value?.toFixed(3) ?? "n/a";
  const rows = arms
    .toSorted((a, b) => (b.metrics.gMean.mean ?? 0) - (a.metrics.gMean.mean ?? 0))
    .map(({ treatment, metrics: { gMean, ...others } }) => [
      treatment,
      figure(gMean.mean),
      `${figure(gMean.low)} to ${figure(gMean.high)}`,
      ...[others.precision, others.recall, others.averagePrecision].map(({ mean }) => figure(mean)),
    ]);
  return formatTable(["treatment", "g-mean", "95% interval", "precision", "recall", "average precision"], rows);
}
