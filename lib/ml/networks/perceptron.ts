import { sum } from "../arrays.ts";
import type { Network } from "./network.ts";
import { tf } from "./tensorflow.ts";

/**
 * Dense layers with ReLU between them, and the uniform initialisation of Glorot and Bengio (2010). A row costs one
 * multiply-add for each weight forwards, and two backwards.
 *
 * Activations are [units, rows]. Matrix products are vectorised along their last dimension, and a batch fills those
 * vectors better than a narrow layer does.
 */
export function perceptron(inputWidth: number, hidden: number[], classCount: number): Network {
  const widths = [inputWidth, ...hidden, classCount];
  const layers = widths.slice(1).map((units, i) => ({ units, fanIn: widths[i] }));
  return {
    key: `perceptron ${widths.join("-")}`,
    inputWidth,
    classCount,
    weightShapes: layers.flatMap(({ units, fanIn }) => [
      [units, fanIn],
      [units, 1],
    ]),

    initialWeights(random) {
      const weights = new Float32Array(sum(layers.map(({ units, fanIn }) => units * (fanIn + 1))));
      let offset = 0;
      for (const { units, fanIn } of layers) {
        const limit = Math.sqrt(6 / (fanIn + units));
        for (let i = 0; i < units * fanIn; i++) weights[offset + i] = (2 * random() - 1) * limit;
        offset += units * (fanIn + 1);
      }
      return weights;
    },

    scores(inputs, weights) {
      let activations = tf.add(tf.matMul(weights[0], inputs, false, true), weights[1]);
      for (let i = 2; i < weights.length; i += 2) {
        activations = tf.add(tf.matMul(weights[i], tf.relu(activations)), weights[i + 1]);
      }
      return tf.transpose(activations);
    },
  };
}
