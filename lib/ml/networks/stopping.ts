import { range } from "../arrays.ts";
import type { Program } from "./compile.ts";
import { batchReader, type Examples } from "./examples.ts";
import { tensorOver, Workspace } from "./workspace.ts";

const BATCH_ROWS = 512;

export function validator(
  program: Program,
  validation: Examples,
  trainingCounts: number[],
): (weights: Float32Array) => Promise<number> {
  const { inputWidth, classCount, weightCount } = program;
  const { labels } = validation;
  const positions = range(labels.length);
  const read = batchReader(validation);
  const batchRows = Math.min(BATCH_ROWS, labels.length);
  const logPriors = trainingCounts.map((count) => (count > 0 ? Math.log(count) : Infinity));
  return (current) =>
    Workspace.use(program, async (workspace) => {
      const session = await workspace.session("scoreGraph");
      const { weights, inputs, scores } = workspace.arrays({
        weights: weightCount,
        inputs: batchRows * inputWidth,
        scores: batchRows * classCount,
      });
      weights.set(current);
      const sums = new Float64Array(classCount),
        counts = new Float64Array(classCount);
      for (let from = 0; from < labels.length; from += batchRows) {
        const rows = Math.min(batchRows, labels.length - from);
        read(positions, from, from + rows, inputs);
        await session.run(
          { inputs: tensorOver(inputs, [rows, inputWidth]), weights: tensorOver(weights, [weightCount]) },
          { scores: tensorOver(scores, [rows, classCount]) },
        );
        for (let i = 0; i < rows; i++) {
          const label = labels[from + i];
          if (trainingCounts[label] === 0) continue;
          const own = scores[i * classCount + label] - logPriors[label];
          let total = 0;
          for (let c = 0; c < classCount; c++) total += Math.exp(scores[i * classCount + c] - logPriors[c] - own);
          sums[label] += Math.log(Math.min(total, 1e6));
          counts[label]++;
        }
      }
      return sums.reduce((loss, total, c) => loss + total / Math.max(1, counts[c]), 0);
    });
}
