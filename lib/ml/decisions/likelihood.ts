import type { Expansion } from "./newton.ts";
import type { Sample } from "./sample.ts";
import { RowSoftmax } from "./softmax.ts";

/**
 * The negative log-likelihood of a sample under a calibration, as a function of the biases followed by the logarithm
 * of the slope. The curvature is Fisher's information, so it is never negative. Each call costs O(rows × classes).
 */
export function likelihoodOf(sample: Sample): (point: Float64Array) => Expansion {
  const { scores, labels, weights } = sample;
  const classCount = sample.classes.names.length;
  const probabilities = new Float32Array(scores.length);

  return (point) => {
    const slope = Math.exp(point[classCount]);
    const softmax = new RowSoftmax(scores, slope, point.subarray(0, classCount));
    const gradient = new Float64Array(point.length);
    const diagonal = new Float64Array(point.length);
    // How each bias's gradient changes with the log-slope.
    const coupling = new Float64Array(classCount);
    let value = 0;
    for (let row = 0; row < labels.length; row++) {
      const offset = row * classCount;
      const label = labels[row];
      const weight = weights[row];
      const top = softmax.read(row);
      // No calibration can make an impossible label likely, so the row says nothing.
      if (softmax.logits[label] === -Infinity) continue;
      value -= weight * (softmax.logits[label] + softmax.normalise());
      const p = softmax.probabilities;
      let mean = scores[offset + top];
      for (let c = 0; c < classCount; c++) if (p[c] > 0) mean += p[c] * (scores[offset + c] - scores[offset + top]);
      for (let c = 0; c < classCount; c++) {
        probabilities[offset + c] = p[c];
        if (p[c] === 0) continue;
        const mass = weight * p[c];
        const deviation = slope * (scores[offset + c] - mean);
        gradient[c] += mass;
        diagonal[c] += mass * (1 - p[c]);
        coupling[c] += mass * deviation;
        diagonal[classCount] += mass * deviation * deviation;
      }
      gradient[label] -= weight;
      gradient[classCount] -= weight * slope * (scores[offset + label] - mean);
    }
    const slopeCurvature = diagonal[classCount];
    const curve = (direction: Float64Array): Float64Array => {
      const curved = curveBiases(probabilities, weights, direction);
      curved[classCount] = slopeCurvature * direction[classCount];
      for (let c = 0; c < classCount; c++) {
        curved[c] += coupling[c] * direction[classCount];
        curved[classCount] += coupling[c] * direction[c];
      }
      return curved;
    };
    return { value, gradient, diagonal, curve };
  };
}

/** Σ weight × (diag(p) − ppᵀ) × the biases' part of the direction. */
function curveBiases(probabilities: Float32Array, weights: Float64Array, direction: Float64Array): Float64Array {
  const classCount = direction.length - 1;
  const curved = new Float64Array(direction.length);
  for (let row = 0; row < weights.length; row++) {
    const offset = row * classCount;
    // Rounded probabilities do not add up to 1, which over many rows would pass for curvature.
    let total = 0;
    let mean = 0;
    for (let c = 0; c < classCount; c++) {
      total += probabilities[offset + c];
      mean += probabilities[offset + c] * direction[c];
    }
    if (total === 0) continue;
    mean /= total;
    const weight = weights[row];
    for (let c = 0; c < classCount; c++) curved[c] += weight * probabilities[offset + c] * (direction[c] - mean);
  }
  return curved;
}
