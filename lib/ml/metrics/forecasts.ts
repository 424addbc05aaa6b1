import type { Calibration } from "../decisions/calibration.ts";
import type { Scored } from "../decisions/scored.ts";
import { RowSoftmax } from "../decisions/softmax.ts";

/** What the metrics need of the calibrated probabilities, in memory that does not grow with the number of classes. */
export interface Forecasts {
  /** For each row, what turns its logits into log-probabilities. */
  normalisers: Float64Array;
  /** For each row, the log-probability of its label. */
  logLikelihoods: Float64Array;
  /** Summed over the classes. */
  meanSquaredError: number;
}

export function forecastsOf({ scores, labels }: Scored, { slope, biases }: Calibration): Forecasts {
  const softmax = new RowSoftmax(scores, slope, biases);
  const { logits, probabilities } = softmax;
  const normalisers = new Float64Array(labels.length);
  const logLikelihoods = new Float64Array(labels.length);
  let squaredError = 0;
  for (let row = 0; row < labels.length; row++) {
    softmax.read(row);
    normalisers[row] = softmax.normalise();
    logLikelihoods[row] = logits[labels[row]] + normalisers[row];
    probabilities[labels[row]] -= 1;
    for (let c = 0; c < probabilities.length; c++) squaredError += probabilities[c] * probabilities[c];
  }
  return { normalisers, logLikelihoods, meanSquaredError: squaredError / labels.length };
}
