import type { Tally } from "../metrics/tally.ts";
import type { Calibration } from "./calibration.ts";
import { type Objective, type Payoffs, payoffsAt, smoothedTally } from "./objective.ts";
import type { Sample } from "./sample.ts";
import { RowSoftmax } from "./softmax.ts";

/** The calibrated probabilities of a sample, and the offsets that would be best if they were true. */
export interface BayesRule {
  probabilities: Float32Array;
  offsets: number[];
}

const MAX_STEPS = 20;
/** In log-odds. */
const TOLERANCE = 0.005;

/**
 * The best rule for a metric of the confusion matrix is cost-sensitive, with the metric's slopes at the optimum as its
 * costs. Frank–Wolfe steps find that point (Narasimhan et al. 2015). We use the confusion that the probabilities
 * expect in place of the observed one, so no single label can sway the rule, and keep the last rule, not a mixture.
 */
export function bayesRule(sample: Sample, calibration: Calibration, objective: Objective): BayesRule {
  const classCount = calibration.biases.length;
  const probabilities = new Float32Array(sample.scores.length);
  const softmax = new RowSoftmax(sample.scores, calibration.slope, calibration.biases);
  const { actual } = smoothedTally(classCount, undefined);
  for (let row = 0; row < sample.labels.length; row++) {
    softmax.read(row);
    softmax.normalise();
    for (let c = 0; c < classCount; c++) {
      probabilities[row * classCount + c] = softmax.probabilities[c];
      actual[c] += sample.weights[row] * softmax.probabilities[c];
    }
  }

  const largest = actual.indexOf(Math.max(...actual));
  // The balanced rule predicts every class, so every slope is informative there.
  let offsets = Array.from(actual, (rows) => Math.log(actual[largest] / rows));
  const tally = expectedTally(sample, probabilities, actual, offsets);
  for (let step = 0; step < MAX_STEPS; step++) {
    const previous = offsets;
    offsets = offsetsFor(payoffsAt(objective, tally), largest);
    if (offsets.every((offset, c) => Math.abs(offset - previous[c]) < TOLERANCE)) break;
    const next = expectedTally(sample, probabilities, actual, offsets);
    const share = 2 / (step + 3);
    for (let c = 0; c < classCount; c++) {
      tally.hits[c] += share * (next.hits[c] - tally.hits[c]);
      tally.predicted[c] += share * (next.predicted[c] - tally.predicted[c]);
    }
  }
  return { probabilities, offsets };
}

/**
 * Each offset is the log-odds at which predicting a class in place of the reference breaks even. That is the exact
 * rule for two classes and for metrics of the recalls; for others it is exact along the reference's borders.
 */
function offsetsFor({ hit, prediction }: Payoffs, reference: number): number[] {
  return Array.from(hit, (_, c) => {
    const switched = prediction[c] - prediction[reference];
    const gain = hit[c] + switched;
    const loss = hit[reference] - switched;
    return gain > 0 && loss > 0 ? Math.log(gain / loss) : 0;
  });
}

function expectedTally(sample: Sample, probabilities: Float32Array, actual: Float64Array, offsets: number[]): Tally {
  const classCount = offsets.length;
  const tally = { ...smoothedTally(classCount, sample.classes.positive), actual };
  const factors = Float64Array.from(offsets, Math.exp);
  for (let row = 0; row < sample.weights.length; row++) {
    const offset = row * classCount;
    let best = 0;
    let highest = 0;
    for (let c = 0; c < classCount; c++) {
      const value = probabilities[offset + c] * factors[c];
      if (value > highest) {
        highest = value;
        best = c;
      }
    }
    tally.predicted[best] += sample.weights[row];
    tally.hits[best] += sample.weights[row] * probabilities[offset + best];
  }
  return tally;
}
