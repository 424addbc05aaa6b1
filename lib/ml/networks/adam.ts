import type { AdamKernel } from "./workspace.ts";

// Kingma and Ba's (2015) defaults.
const MEAN_DECAY = 0.9;
const SQUARE_DECAY = 0.999;
const EPSILON = 1e-8;

/**
 * Polynomial-decay averaging (Shamir and Zhang, 2013), which leans on about the last tenth of the steps so far.
 * Steps of a constant size leave the weights jittering, and a rare class's recall with them; their average is steady.
 */
const AVERAGING_DEGREE = 8;

/** What training carries from one step to the next. The arrays have one length, a multiple of four. */
export interface AdamState {
  weights: Float32Array;
  /** Running means of the gradient and of its square. */
  means: Float32Array;
  squares: Float32Array;
  /** A running average of the weights, which no step reads. */
  averages: Float32Array;
}

export interface AdamStep {
  /** Counts from 1. */
  number: number;
  learningRate: number;
  /** The gradient is the sum of the first `shardCount` shards, divided by `rowCount`. */
  shardCount: number;
  rowCount: number;
}

/** Updates the weights in [from, to). All arrays lie in the kernel's memory, and `gradients` is shard by shard. */
export function adamUpdate(
  kernel: AdamKernel,
  { weights, means, squares, averages, gradients }: AdamState & { gradients: Float32Array },
  [from, to]: [number, number],
  { number, learningRate, shardCount, rowCount }: AdamStep,
): void {
  const squareCorrection = Math.sqrt(1 - SQUARE_DECAY ** number);
  kernel(
    weights.byteOffset,
    means.byteOffset,
    squares.byteOffset,
    averages.byteOffset,
    gradients.byteOffset,
    shardCount,
    weights.byteLength,
    from * Float32Array.BYTES_PER_ELEMENT,
    to * Float32Array.BYTES_PER_ELEMENT,
    1 / rowCount,
    MEAN_DECAY,
    SQUARE_DECAY,
    (learningRate * squareCorrection) / (1 - MEAN_DECAY ** number),
    EPSILON * squareCorrection,
    (AVERAGING_DEGREE + 1) / (AVERAGING_DEGREE + number),
  );
}
