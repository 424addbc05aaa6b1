import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { dataFile, hasData } from "../support/data.ts";
import { useServer } from "../support/server.ts";

describe.skipIf(!hasData)("study 1 on Indian Pines (needs BALLAST_DATA_DIR)", () => {
  const server = useServer();

  test("reaches the published g-means", async () => {
    const [cube, labels] = ["Indian_pines_corrected.npy", "Indian_pines_gt.mat"].map((name) =>
      readFileSync(dataFile(`indian-pines/${name}`)),
    );
    const dataset = await server.upload(cube, {}, labels);
    expect(dataset).toMatchObject({ rows: 21_025, imbalanceRatio: 538.8 });
    const { results } = await server.run({
      datasets: [{ id: dataset.id }],
      preset: "deepSampling",
      repeats: 2,
      treatments: [{ steps: [{ kind: "smote" }] }, { steps: [{ kind: "smote" }, { kind: "outputEnn" }] }],
      learners: [{ kind: "mlp", network: "indian", epochs: 10 }],
    });
    const [smote, edited, untreated] = results.arms.map(({ metrics }) => metrics.gMean.mean);
    expect(smote).toBeGreaterThanOrEqual(0.814);
    expect(edited).toBeGreaterThanOrEqual(0.82);
    expect(untreated).toBeLessThan(0.5);
  });
});
