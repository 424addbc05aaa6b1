import { expect } from "vitest";
import { tf } from "#lib/ml/networks/tensorflow";

// Silences the eager backend's advice to install a faster one.
tf.enableProdMode();

export function eagerWeights(network, flat: ArrayLike<number>) {
  const cells = Float32Array.from(flat);
  let end = 0;
  return network.weightShapes.map((shape) => tf.tensor(cells.slice(end, (end += shape[0] * shape[1])), shape));
}

export function oneHot(labels: number[], classCount: number) {
  const targets = new Float32Array(labels.length * classCount);
  labels.forEach((label, i) => (targets[i * classCount + label] = 1));
  return targets;
}

/** The tolerance is a share of the largest expected value. */
export function expectClose(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance: number) {
  expect(actual.length).toBe(expected.length);
  const largest = (values: number[]) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const errors = Array.from(expected, (value, i) => actual[i] - value);
  expect(largest(errors)).toBeLessThanOrEqual(tolerance * largest(Array.from(expected)));
}

export function expectIdentical(actual: ArrayLike<number>, expected: ArrayLike<number>) {
  expectClose(actual, expected, 0);
}

/** Algorithm 1 of Kingma and Ba (2015), in doubles. `update` changes `weights` in place, and averages them. */
export function plainAdam(weights: Float64Array, learningRate: number) {
  const m = new Float64Array(weights.length);
  const v = new Float64Array(weights.length);
  const averages = new Float64Array(weights.length);
  let t = 0;
  const update = (gradient: number[]) => {
    t++;
    gradient.forEach((g, i) => {
      m[i] = 0.9 * m[i] + 0.1 * g;
      v[i] = 0.999 * v[i] + 0.001 * g * g;
      weights[i] -= (learningRate * (m[i] / (1 - 0.9 ** t))) / (Math.sqrt(v[i] / (1 - 0.999 ** t)) + 1e-8);
      averages[i] = ((t - 1) * averages[i] + 9 * weights[i]) / (t + 8);
    });
  };
  return { update, averages };
}
