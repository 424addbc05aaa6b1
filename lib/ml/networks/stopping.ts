import { countByClass, range } from "../arrays.ts";
import { priorCalibration } from "../decisions/calibration.ts";
import { RowSoftmax } from "../decisions/softmax.ts";
import { runInto } from "../onnx/runtime.ts";
import type { Program } from "./compile.ts";
import { batchReader, type Examples } from "./examples.ts";
import { tensorOver, Workspace } from "./workspace.ts";

const BATCH_ROWS = 512;
const BATCH_CELLS = 2 ** 20;
/** One wild row must not choose the epoch. */
const MOST_ROW_LOSS = 30;

/**
 * What early stopping minimises: the log loss of the validation rows, after the scores are shifted from the class
 * frequencies of the training rows to the real ones (Saerens et al., 2002). Without the shift, a network trained on
 * resampled rows would be blamed for the resampling. Ranking metrics and class-balanced losses rest on a handful of
 * rare rows, and choose worse epochs. Rows of a class that training never saw are left out.
 */
export function validationLoss(
  program: Program,
  validation: Examples,
  trainingCounts: number[],
): (weights: Float32Array) => Promise<number> {
  const { inputWidth, classCount, weightCount } = program;
  const { labels } = validation;
  const positions = range(labels.length);
  const read = batchReader(validation);
  const batchRows = Math.min(BATCH_ROWS, Math.ceil(BATCH_CELLS / inputWidth), labels.length);
  const lengths = { weights: weightCount, inputs: batchRows * inputWidth, scores: batchRows * classCount };
  const { biases } = priorCalibration(trainingCounts, countByClass(labels, classCount));

  return (current) =>
    Workspace.use(program, async (workspace) => {
      const session = await workspace.session("scoreGraph");
      const { weights, inputs, scores } = workspace.arrays(lengths);
      const softmax = new RowSoftmax(scores, 1, biases);
      weights.set(current);
      let loss = 0;
      for (let from = 0; from < labels.length; from += batchRows) {
        const rows = Math.min(batchRows, labels.length - from);
        read(positions, from, from + rows, inputs);
        await runInto(
          session,
          { inputs: tensorOver(inputs, [rows, inputWidth]), weights: tensorOver(weights, [weightCount, 1]) },
          { scores: tensorOver(scores, [rows, classCount]) },
        );
        for (let row = 0; row < rows; row++) {
          const label = labels[from + row];
          if (trainingCounts[label] === 0) continue;
          softmax.read(row);
          loss += Math.min(MOST_ROW_LOSS, -softmax.normalise() - softmax.logits[label]);
        }
      }
      return loss / labels.length;
    });
}
