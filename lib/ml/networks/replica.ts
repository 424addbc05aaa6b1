import type { InferenceSession, Tensor } from "onnxruntime-node";
import { runInto } from "../onnx/runtime.ts";
import type { Seat } from "../parallel/threads.ts";
import { type AdamState, adamUpdate } from "./adam.ts";
import type { Program } from "./compile.ts";
import { type BatchReader, batchReader, type Examples } from "./examples.ts";
import { padded, tensorOver, type Workspace } from "./workspace.ts";

const STATE_ARRAYS = ["weights", "means", "squares", "averages"] as const;

/** What the threads of one fit share. */
export interface Training {
  program: Program;
  examples: Examples;
  batchSize: number;
  learningRate: number;
  /** The parts that each batch is cut into: a power of two. */
  shardCount: number;
  /** This epoch's order of the examples. */
  order: Int32Array;
  state: AdamState;
  /** Where threads leave each other their gradients, shard after shard. */
  gradients: Float32Array;
}

interface Shard {
  index: number;
  inputs: Float32Array;
  targets: Float32Array;
  /** The number of rows that `feeds` covers. */
  rowCount: number;
  feeds: InferenceSession.FeedsType;
  results: { gradient: Tensor };
}

/**
 * One thread's copy of a fit, since ONNX Runtime reads no shared memory. It owns some shards of each batch and a range
 * of the weights, and trades the rest with the other threads.
 */
export class Replica {
  readonly #seat: Seat;
  readonly #training: Training;
  readonly #workspace: Workspace;
  readonly #session: InferenceSession;
  readonly #read: BatchReader;
  readonly #local: AdamState & { gradients: Float32Array };
  readonly #shards: Shard[];
  readonly #range: [number, number];

  constructor(training: Training, seat: Seat, workspace: Workspace, session: InferenceSession) {
    const { program, state, shardCount } = training;
    const { length } = state.weights;
    const ownCount = shardCount / seat.count;
    const shardRows = Math.ceil(training.batchSize / shardCount);
    const [inputCells, targetCells] = [padded(shardRows * program.inputWidth), padded(shardRows * program.classCount)];
    const { inputs, targets, ...local } = workspace.arrays({
      weights: length,
      means: length,
      squares: length,
      averages: length,
      gradients: shardCount * length,
      inputs: ownCount * inputCells,
      targets: ownCount * targetCells,
    });
    for (const name of STATE_ARRAYS) local[name].set(state[name]);
    // No run writes the padding after a gradient, yet the optimiser reads it.
    for (let end = length; end <= shardCount * length; end += length) {
      local.gradients.fill(0, end - length + program.weightCount, end);
    }
    this.#shards = Array.from({ length: ownCount }, (_, i) => {
      const index = seat.index * ownCount + i;
      return {
        index,
        inputs: inputs.subarray(i * inputCells, (i + 1) * inputCells),
        targets: targets.subarray(i * targetCells, (i + 1) * targetCells),
        rowCount: 0,
        feeds: {},
        results: { gradient: tensorOver(local.gradients.subarray(index * length), [program.weightCount, 1]) },
      };
    });
    const rangeStart = (index: number): number => padded((index * length) / seat.count);
    this.#range = [rangeStart(seat.index), rangeStart(seat.index + 1)];
    this.#read = batchReader(training.examples);
    this.#seat = seat;
    this.#training = training;
    this.#workspace = workspace;
    this.#session = session;
    this.#local = local;
  }

  readBatch(batch: number): void {
    const { program, examples, order, batchSize, shardCount } = this.#training;
    const batchRows = this.#batchRows(batch);
    const shardRows = Math.ceil(batchRows / shardCount);
    for (const shard of this.#shards) {
      const from = batch * batchSize + Math.min(shard.index * shardRows, batchRows);
      const rowCount = Math.min(shardRows, batch * batchSize + batchRows - from);
      this.#read(order, from, from + rowCount, shard.inputs);
      shard.targets.fill(0);
      for (let i = 0; i < rowCount; i++) shard.targets[i * program.classCount + examples.labels[order[from + i]]] = 1;
      if (rowCount === shard.rowCount) continue;
      shard.rowCount = rowCount;
      shard.feeds = {
        inputs: tensorOver(shard.inputs, [rowCount, program.inputWidth]),
        targets: tensorOver(shard.targets, [rowCount, program.classCount]),
        weights: tensorOver(this.#local.weights, [program.weightCount, 1]),
      };
    }
  }

  async differentiate(): Promise<void> {
    for (const { rowCount, feeds, results } of this.#shards)
      if (rowCount > 0) await runInto(this.#session, feeds, results);
  }

  update(batch: number, stepsBeforeEpoch: number): void {
    const { learningRate, shardCount } = this.#training;
    const rowCount = this.#batchRows(batch);
    adamUpdate(this.#workspace.adam, this.#local, this.#range, {
      number: stepsBeforeEpoch + batch + 1,
      learningRate,
      // An epoch's last batch may not reach every shard.
      shardCount: Math.ceil(rowCount / Math.ceil(rowCount / shardCount)),
      rowCount,
    });
  }

  sendGradients(): void {
    for (const { index } of this.#shards) this.#copyOthers(this.#local.gradients, this.#training.gradients, index);
  }

  receiveGradients(): void {
    const { gradients, shardCount } = this.#training;
    for (let index = 0; index < shardCount; index++) {
      const owner = Math.floor(index / this.#shards.length);
      if (owner !== this.#seat.index) this.#copyOwn(gradients, this.#local.gradients, index);
    }
  }

  sendWeights(): void {
    this.#copyOwn(this.#local.weights, this.#training.state.weights);
  }

  receiveWeights(): void {
    this.#copyOthers(this.#training.state.weights, this.#local.weights);
  }

  saveState(): void {
    for (const name of STATE_ARRAYS) this.#copyOwn(this.#local[name], this.#training.state[name]);
  }

  #batchRows(batch: number): number {
    const { order, batchSize } = this.#training;
    return Math.min(batchSize, order.length - batch * batchSize);
  }

  /** Copies this thread's range of an array that has a cell for each weight, or of one shard of such arrays. */
  #copyOwn(source: Float32Array, target: Float32Array, shard = 0): void {
    const start = shard * this.#local.weights.length;
    copy(source, target, start + this.#range[0], start + this.#range[1]);
  }

  /** Copies all that `#copyOwn` does not. */
  #copyOthers(source: Float32Array, target: Float32Array, shard = 0): void {
    const { length } = this.#local.weights;
    copy(source, target, shard * length, shard * length + this.#range[0]);
    copy(source, target, shard * length + this.#range[1], (shard + 1) * length);
  }
}

function copy(source: Float32Array, target: Float32Array, from: number, to: number): void {
  if (from < to) target.set(source.subarray(from, to), from);
}
