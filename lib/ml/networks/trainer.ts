import { Problem } from "../../problem.ts";
import { range, sharedFloats, sharedInts } from "../arrays.ts";
import type { Threads } from "../parallel/threads.ts";
import { type Random, shuffle } from "../random.ts";
import { createBarrierCells } from "./barrier.ts";
import type { Program } from "./compile.ts";
import type { Examples } from "./examples.ts";
import type { Training } from "./replica.ts";
import { takeSteps } from "./steps.ts";
import { padded } from "./workspace.ts";

const FEWEST_SHARD_ROWS = 48;
/** Each thread has room for the gradients of all shards. */
const MOST_GRADIENT_CELLS = 2 ** 26;
/** Work is counted in rows × weights. */
const SHARD_WORK = 125_000;
/** Threads are borrowed for this much work at a time, a fraction of a second, and then offered to other trials. */
const STRETCH_WORK = 4e9;
/** Enough steps to repay loading and saving the optimiser's state. */
const FEWEST_STRETCH_BATCHES = 16;
/** A smaller fit ends before a new thread has started. */
const LEAST_PARALLEL_WORK = 2e9;
/** After finding the cores busy, a fit leaves them for this long before it tries again. */
const ALONE_MS = 300;

export interface TrainingOptions {
  batchSize: number;
  learningRate: number;
  /** Whether the result is the running average of the weights, or their last values. */
  averageWeights: boolean;
  /** How long the fit is likely to run. It decides whether threads are worth starting, and never the result. */
  expectedEpochs: number;
}

/** Each shard has a fixed cost, which one thread pays in full, so their number grows far more slowly than the work. */
export function shardCountFor(batchSize: number, weightCount: number): number {
  const repays = (count: number): boolean =>
    batchSize >= count * FEWEST_SHARD_ROWS &&
    batchSize * weightCount >= count ** 4 * SHARD_WORK &&
    count * weightCount <= MOST_GRADIENT_CELLS;
  return [8, 4, 2].find(repays) ?? 1;
}

/** Mini-batch Adam on one network, an epoch at a time. */
export class Trainer {
  readonly #training: Training;
  readonly #random: Random;
  readonly #threads: Threads;
  readonly #mostThreads: number;
  #aloneUntilMs = 0;
  readonly stepsPerEpoch: number;
  /** The result so far: a view, which the next epoch changes. */
  readonly weights: Float32Array;
  epochs = 0;

  constructor(
    program: Program,
    weights: Float32Array,
    examples: Examples,
    options: TrainingOptions,
    random: Random,
    threads: Threads,
  ) {
    const rowCount = examples.labels.length;
    const batchSize = Math.min(options.batchSize, rowCount);
    const shardCount = shardCountFor(batchSize, program.weightCount);
    const length = padded(program.weightCount);
    const [current, means, squares, averages] = Array.from({ length: 4 }, () => sharedFloats(length));
    const state = { weights: current, means, squares, averages };
    state.weights.set(weights);
    this.#training = {
      program,
      examples,
      batchSize,
      learningRate: options.learningRate,
      shardCount,
      order: range(rowCount),
      state,
      gradients: sharedFloats(shardCount > 1 ? shardCount * length : 0),
    };
    this.weights = (options.averageWeights ? averages : current).subarray(0, program.weightCount);
    this.#random = random;
    this.#threads = threads;
    this.#mostThreads = options.expectedEpochs * rowCount * program.weightCount < LEAST_PARALLEL_WORK ? 1 : shardCount;
    this.stepsPerEpoch = Math.ceil(rowCount / batchSize);
  }

  async runEpoch(): Promise<void> {
    const { program, batchSize, order } = this.#training;
    shuffle(order, this.#random);
    const batchesPerStretch = Math.max(
      FEWEST_STRETCH_BATCHES,
      Math.ceil(STRETCH_WORK / (batchSize * program.weightCount)),
    );
    for (let batch = 0; batch < this.stepsPerEpoch; ) {
      batch = await this.#runStretch(batch, Math.min(batch + batchesPerStretch, this.stepsPerEpoch));
      this.#checkFinite();
    }
    this.epochs++;
  }

  /** Returns the first batch that it did not run. */
  async #runStretch(firstBatch: number, endBatch: number): Promise<number> {
    const mostThreads = performance.now() < this.#aloneUntilMs ? 1 : this.#mostThreads;
    const stretch = {
      training: this.#training,
      firstBatch,
      endBatch,
      stepsBeforeEpoch: this.epochs * this.stepsPerEpoch,
      barrierCells: createBarrierCells(),
      brokenOffAt: sharedInts(1),
    };
    await this.#threads.run({ moduleUrl: import.meta.resolve("./steps.js"), work: takeSteps }, stretch, mostThreads);
    if (stretch.brokenOffAt[0] === 0) return endBatch;
    this.#aloneUntilMs = performance.now() + ALONE_MS;
    return stretch.brokenOffAt[0];
  }

  /** A loss that is not finite has a gradient that is not, and the mean squares never lose such a value again. */
  #checkFinite(): void {
    const { squares } = this.#training.state;
    let total = 0;
    for (let i = 0; i < squares.length; i++) total += squares[i];
    if (Number.isFinite(total)) return;
    throw new Problem(
      "DIVERGED",
      `Training diverged in epoch ${this.epochs + 1}: the loss or its gradient is no longer finite. ` +
        "Standardise the features, or lower learningRate.",
    );
  }
}
