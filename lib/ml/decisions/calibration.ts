import { countByClass, sum } from "../arrays.ts";
import { likelihoodOf } from "./likelihood.ts";
import { type Expansion, minimise } from "./newton.ts";
import { sampleOf } from "./sample.ts";
import type { Scored } from "./scored.ts";

/** Probabilities are softmax(slope × scores + biases). The slope is positive, so two classes keep their ranking. */
export interface Calibration {
  slope: number;
  biases: number[];
}

/** The most that the start pulls on a bias, in validation rows. */
const BIAS_PULL_ROWS = 0.5;
const BIAS_REACH = 4;
const LOG_SLOPE_REACH = 1;

/**
 * Undoes a change of class frequencies by Bayes' rule (Saerens, Latinne and Decaestecker 2002). A class that either
 * side lacks has no ratio, and is left as the learner scores it.
 */
export function priorCalibration(trainedCounts: number[], realCounts: number[]): Calibration {
  const trainedRows = sum(trainedCounts);
  const realRows = sum(realCounts);
  const biases = trainedCounts.map((trained, c) =>
    trained > 0 && realCounts[c] > 0 ? Math.log((realCounts[c] * trainedRows) / (trained * realRows)) : 0,
  );
  return { slope: 1, biases };
}

/**
 * Bias-corrected temperature scaling (Alexandari, Kundaje and Shrikumar 2020), which for two classes is Platt scaling.
 * We add a weak prior around `start`, so the answer is finite on separable rows and for absent classes. The cost is
 * at most one pass over the rows, then a few dozen over a bounded sample.
 */
export function fitCalibration(validation: Scored, start: Calibration): Calibration {
  const classCount = start.biases.length;
  if (countByClass(validation.labels, classCount).filter((count) => count > 0).length < 2) return start;
  const likelihood = likelihoodOf(sampleOf(validation, start));
  const origin = Float64Array.from([...start.biases, Math.log(start.slope)]);
  const reach = origin.map((_, i) => (i < classCount ? BIAS_REACH : LOG_SLOPE_REACH));
  const best = minimise((point) => withPrior(likelihood(point), point, origin), origin, reach);
  return { slope: Math.exp(best[classCount]), biases: Array.from(best.subarray(0, classCount)) };
}

/**
 * The log-slope has a standard normal prior. A bias has a log-cosh one, whose pull is bounded: when scores are nearly
 * useless the biases must travel all the way to the log class frequencies, on the word of a few rare rows.
 */
function withPrior(likelihood: Expansion, point: Float64Array, origin: Float64Array): Expansion {
  const terms = Array.from(point, (value, i) => {
    const moved = value - origin[i];
    if (i === point.length - 1) return { value: moved ** 2 / 2, slope: moved, curvature: 1 };
    const distance = Math.abs(moved);
    const pull = Math.tanh(moved / 2);
    return {
      value: BIAS_PULL_ROWS * (distance + 2 * Math.log1p(Math.exp(-distance))),
      slope: BIAS_PULL_ROWS * pull,
      // The curvature of the tightest parabola above the prior, which unlike the prior's own never vanishes.
      curvature: BIAS_PULL_ROWS * (moved === 0 ? 0.5 : pull / moved),
    };
  });
  return {
    value: likelihood.value + sum(terms.map((term) => term.value)),
    gradient: likelihood.gradient.map((slope, i) => slope + terms[i].slope),
    diagonal: likelihood.diagonal.map((curvature, i) => curvature + terms[i].curvature),
    curve: (direction) => likelihood.curve(direction).map((value, i) => value + terms[i].curvature * direction[i]),
  };
}
