import type { TrialResource } from "../lib/spec/results.ts";
import { bestOf, type Case, type Input, timed, withColdDataset } from "./case.ts";

const SCORED_ROWS = 5000;

/**
 * Ballast's time is a whole experiment's, loading and scoring included. The peers' is training alone, which the note
 * sets beside the trial's own `fitSeconds`.
 */
function mlpCase(name: string, input: Input, hidden: number[], epochs: number, batchSize: number): Case {
  return {
    group: "networks",
    work: `mlp ${hidden.length}×${hidden[0]}, batch ${batchSize}, ${epochs} epochs: ${name}`,
    input,
    async measure(bench) {
      const { client, python, file, output } = bench;
      // Both sides are scored on a sample of the training rows, only to show that they learnt as much.
      await python("training.sample", { path: file, output, rows: SCORED_ROWS });
      let [fit, fitSeconds] = [0, Infinity];
      const seconds = await bestOf(() =>
        withColdDataset(bench, async (id) => {
          const test = await client.upload({ file: output });
          const learners = [{ kind: "mlp", hidden, epochs, batchSize }];
          const request = { datasets: [{ id, test: test.id }], treatments: [], learners, decision: { kind: "argmax" } };
          const [seconds, experiment] = await timed(() => client.create("experiments", request));
          const { trials } = await client.get<{ trials: TrialResource[] }>(`/experiments/${experiment.id}/trials`);
          fit = trials[0].metrics!.balancedAccuracy!;
          fitSeconds = Math.min(fitSeconds, trials[0].fitSeconds!);
          return seconds;
        }),
      );
      const peers = [];
      for (const [library, peer] of Object.entries({ pytorch: "PyTorch", keras: "Keras" })) {
        const args = { library, path: file, test_path: output, hidden, epochs, batch_size: batchSize };
        peers.push({
          name: peer,
          ...(await python<{ seconds: number; balancedAccuracy: number }>("training.train", args)),
        });
      }
      const [faster, slower] = peers.sort((a, b) => a.seconds - b.seconds);
      const notes = [
        `training alone ${fitSeconds.toFixed(2)} s, ${(faster.seconds / fitSeconds).toFixed(1)}×`,
        `${slower.name} ${slower.seconds.toFixed(1)} s`,
        `balanced accuracy ${fit.toFixed(3)}, peer ${faster.balancedAccuracy.toFixed(3)}`,
      ];
      return { seconds, peer: faster, note: notes.join("; ") };
    },
  };
}

const indianPines: Input = { maker: "indian_pines", data: true, smote: true };
const generated: Input = { maker: "clusters", rows: 200_000, columns: 102, classes: 10 };

export const networkCases: Case[] = [
  mlpCase("Indian Pines after SMOTE, 128,231 × 200", indianPines, [60, 60, 60, 60], 40, 100),
  mlpCase("Indian Pines after SMOTE, 128,231 × 200", indianPines, [60, 60, 60, 60], 60, 1000),
  mlpCase("generated, 200,000 × 102", generated, [40, 40, 40, 40, 40, 40], 60, 1000),
];
