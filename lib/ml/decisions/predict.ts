import type { Calibration } from "./calibration.ts";
import type { Decision } from "./decision.ts";
import { RowSoftmax } from "./softmax.ts";

export interface Predictions {
  /** Rows × classes, calibrated. The decision does not change them. */
  probabilities: Float64Array;
  predicted: Int32Array;
}

export function predict(
  scores: Float32Array,
  classCount: number,
  calibration: Calibration,
  decision: Decision,
): Predictions {
  const predicted = decide(scores, calibration, decision);
  const probabilities = new Float64Array(scores.length);
  const softmax = new RowSoftmax(scores, calibration.slope, calibration.biases);
  for (let row = 0; row < predicted.length; row++) {
    softmax.read(row);
    softmax.normalise();
    for (let c = 0; c < classCount; c++) probabilities[row * classCount + c] = softmax.probabilities[c];
  }
  return { probabilities, predicted };
}

/** The predicted class of each row. */
export function decide(scores: Float32Array, { slope, biases }: Calibration, { offsets }: Decision): Int32Array {
  const shifts = biases.map((bias, c) => bias + offsets[c]);
  const softmax = new RowSoftmax(scores, slope, shifts);
  const predicted = new Int32Array(scores.length / biases.length);
  for (let row = 0; row < predicted.length; row++) predicted[row] = softmax.read(row);
  return predicted;
}
