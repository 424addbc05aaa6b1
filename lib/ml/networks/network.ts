import type { Tensor } from "@tensorflow/tfjs-core";
import type { Random } from "../random.ts";
import { tf } from "./tensorflow.ts";

/** A model in TensorFlow.js operations, which runs the same whether it is traced or eager. */
export interface Network {
  /** Networks with the same key compute the same function of their inputs and weights. */
  key: string;
  inputWidth: number;
  classCount: number;
  /** Weights rest in one flat array: these tensors, row-major, one after another. */
  weightShapes: number[][];
  initialWeights(random: Random): Float32Array;
  /** From [rows, inputWidth] to logits, [rows, classCount]. */
  scores(inputs: Tensor, weights: Tensor[]): Tensor;
}

/**
 * The gradient of the softmax cross-entropy for each weight tensor, given one-hot `targets`. The loss is a sum over
 * rows, not a mean, so that the gradients of a batch's shards add up to that of the batch.
 */
export function lossGradients(network: Network, inputs: Tensor, targets: Tensor, weights: Tensor[]): Tensor[] {
  const loss = (...variables: Tensor[]): Tensor =>
    tf.losses.softmaxCrossEntropy(targets, network.scores(inputs, variables), undefined, 0, tf.Reduction.SUM);
  return tf.grads(loss)(weights);
}
