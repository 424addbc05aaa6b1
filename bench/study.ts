// Runs study 1's preset on the two public scenes, and prints its g-means beside the published ones.
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { withTemporaryBallast } from "../cli/temporary.ts";
import { formatTable, withProgressBar } from "../cli/terminal.ts";
import type { ArmResult, Results } from "../lib/spec/results.ts";
import { timed } from "./case.ts";

const scenes = [
  {
    name: "Indian Pines",
    published: "Indian",
    network: "indian",
    file: "indian-pines/Indian_pines_corrected.npy",
    labels: "indian-pines/Indian_pines_gt.npy",
  },
  {
    name: "SalinasA",
    published: "Salinas",
    network: "salinas",
    file: "salinas-a/SalinasA_corrected.mat",
    labels: "salinas-a/SalinasA_gt.mat",
  },
];

/** Table 3 of Rendón et al. (2020) for Indian and Salinas, with the swap of those columns undone. Null is its N/A. */
const published: Record<string, (number | null)[]> = {
  none: [0, 0.8848],
  rus: [0.428, 0.8834],
  tomek: [0, 0.8891],
  enn: [0, 0.8728],
  ros: [0.8202, 0.9627],
  smote: [0.814, 0.9603],
  adasyn: [0.8037, 0.9603],
  "smote+enn*": [0.8201, 0.9542],
  "smote+enn": [0.8138, 0.961],
  "smote+tomek": [0.8068, 0.961],
  "smote+oss": [0, 0],
  "tomek+smote": [0.7706, 0.9604],
  "smote+condensedNn": [0, 0],
  "enn+smote": [null, 0.9274],
  "condensedNn+smote": [null, null],
  "oss+smote": [null, null],
};

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text);
}

const command = new Command("study")
  .option("--epochs <n>", "epochs of each fit", count, 500)
  .option("--repeats <n>", "splits", count, 10)
  .parse();
const { epochs, repeats } = command.opts<{ epochs: number; repeats: number }>();
const dataDir =
  process.env.BALLAST_DATA_DIR ?? command.error("Set BALLAST_DATA_DIR to the folder that holds the scenes.");

function cell({ metrics: { gMean }, failed, trials }: ArmResult): string {
  if (gMean.mean === null) return "n/a";
  const spread = gMean.sd === null ? "" : ` ± ${gMean.sd.toFixed(3)}`;
  return gMean.mean.toFixed(3) + spread + (failed > 0 ? ` (${trials - failed} of ${trials})` : "");
}

await withTemporaryBallast(async (client) => {
  const results: Results[] = [];
  for (const { name, network, file, labels } of scenes) {
    const { id } = await client.upload({ file: join(dataDir, file), labels: join(dataDir, labels) }, { name });
    const request = {
      datasets: [{ id }],
      preset: "deepSampling",
      repeats,
      learners: [{ kind: "mlp", network, epochs }],
    };
    const [seconds, result] = await timed(() =>
      withProgressBar((onProgress) => client.runExperiment(request, onProgress)),
    );
    results.push(result);
    console.log(`${result.verdict.summary} It took ${(seconds / 60).toFixed(1)} minutes.`);
    for (const { treatment, reason } of result.arms) if (reason) console.log(`  ${treatment}: ${reason}`);
  }
  const rows = Object.entries(published).map(([treatment, figures]) => [
    `\`${treatment}\``,
    ...results.flatMap(({ arms }, scene) => [
      cell(arms.find((arm) => arm.treatment === treatment)!),
      figures[scene]?.toFixed(3) ?? "n/a",
    ]),
  ]);
  console.log(
    `\n${formatTable(["Treatment", ...scenes.flatMap((scene) => [scene.name, `Published, ${scene.published}`])], rows)}`,
  );
});
