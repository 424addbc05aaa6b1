import { countByClass, sum, where } from "../arrays.ts";
import { seededRandom } from "../random.ts";
import type { Calibration } from "./calibration.ts";
import type { Scored } from "./scored.ts";
import { RowSoftmax } from "./softmax.ts";

/** Scored rows, each standing for `weights[row]` validation rows. */
export interface Sample extends Scored {
  weights: Float64Array;
}

const MAX_ROWS = 2 ** 18;
const MAX_CELLS = 2 ** 21;
const MIN_ROWS_PER_CLASS = 64;

/**
 * Bounds the cost of fitting a few numbers to very many rows; a small set passes whole. Half of the budget is shared
 * equally between the classes, so rare ones keep every row. The other half goes to rows by how wrong they are, since
 * those few carry most of the information (local case-control sampling, Fithian and Hastie 2014). Weights undo both.
 */
export function sampleOf(validation: Scored, calibration: Calibration): Sample {
  const { scores, labels, classes } = validation;
  const classCount = classes.names.length;
  const budget = Math.max(Math.min(MAX_ROWS, MAX_CELLS / classCount), MIN_ROWS_PER_CLASS * classCount);
  if (labels.length <= budget) return { ...validation, weights: new Float64Array(labels.length).fill(1) };

  const counts = countByClass(labels, classCount);
  const errors = errorsOf(validation, calibration);
  const totalError = Math.max(1, sum(errors));
  const chanceOf = (row: number): number =>
    Math.min(1, (budget / 2) * (1 / (classCount * counts[labels[row]]) + errors[row] / totalError));
  // The seed is fixed so that the fit is a function of the rows alone.
  const random = seededRandom(0);
  const kept = where(labels.length, (row) => random() < chanceOf(row));

  const sample = {
    scores: new Float32Array(kept.length * classCount),
    labels: kept.map((row) => labels[row]),
    weights: Float64Array.from(kept, (row) => 1 / chanceOf(row)),
    classes,
  };
  const drawn = new Float64Array(classCount);
  kept.forEach((row, i) => {
    for (let c = 0; c < classCount; c++) sample.scores[i * classCount + c] = scores[row * classCount + c];
    drawn[labels[row]] += sample.weights[i];
  });
  // Class totals are known, so they need carry no sampling error.
  sample.labels.forEach((label, i) => (sample.weights[i] *= counts[label] / drawn[label]));
  return sample;
}

/** For each row, the probability of its best wrong class against its own. */
function errorsOf({ scores, labels }: Scored, { slope, biases }: Calibration): Float32Array {
  const softmax = new RowSoftmax(scores, slope, biases);
  const errors = new Float32Array(labels.length);
  for (let row = 0; row < labels.length; row++) {
    softmax.read(row);
    errors[row] = 1 / (1 + Math.exp(softmax.logits[labels[row]] - softmax.bestRival(labels[row])));
  }
  return errors;
}
