import "@tensorflow/tfjs-backend-cpu";
import { expect, onTestFinished, test, vi } from "vitest";
import { range } from "#lib/ml/arrays";
import { adamUpdate } from "#lib/ml/networks/adam";
import { compile } from "#lib/ml/networks/compile";
import { examplesOf } from "#lib/ml/networks/examples";
import { lossGradients } from "#lib/ml/networks/network";
import { perceptron } from "#lib/ml/networks/perceptron";
import { Replica } from "#lib/ml/networks/replica";
import { tf } from "#lib/ml/networks/tensorflow";
import { shardCountFor, Trainer } from "#lib/ml/networks/trainer";
import { Workspace } from "#lib/ml/networks/workspace";
import { Threads } from "#lib/ml/parallel/threads";
import { seededRandom, shuffle } from "#lib/ml/random";
import { rowsOf } from "#lib/ml/table/rows";
import { blobs, contextOf, gaussian, tableOf } from "../../support/tables.ts";
import { eagerWeights, expectClose, expectIdentical, oneHot, plainAdam } from "./reference.ts";

const LEARNING_RATE = 0.01;
const wide = perceptron(20, [200, 200], 3);

function rowsWith(rowCount: number) {
  const { cells, labels } = blobs([rowCount - 30, 20, 10], 20);
  return { cells, labels, rows: rowsOf(tableOf(cells, labels), "none") };
}

async function train(network, examples, batchSize: number, epochs: number, threads: Threads) {
  const { program } = await compile(network);
  const options = { batchSize, learningRate: LEARNING_RATE, averageWeights: true, expectedEpochs: Infinity };
  const trainer = new Trainer(
    program,
    network.initialWeights(seededRandom(1)),
    examples,
    options,
    seededRandom(2),
    threads,
  );
  while (trainer.epochs < epochs) await trainer.runEpoch();
  return trainer.weights;
}

test("Adam follows the paper's algorithm, on the mean of the shards, within its range only", async () => {
  const random = seededRandom(1);
  await Workspace.use((await compile(wide)).program, async (workspace) => {
    const arrays = workspace.arrays({ weights: 32, means: 32, squares: 32, averages: 32, gradients: 96 });
    const { weights, gradients } = arrays;
    for (const array of Object.values(arrays)) array.fill(0);
    const expected = new Float64Array(32);
    const { update, averages } = plainAdam(expected.subarray(16), 0.003);
    for (let number = 1; number <= 300; number++) {
      // Gradients range from 1 down to where epsilon takes over.
      gradients.set(gradients.map((_, i) => (gaussian(random) + 0.3) * 10 ** -((i % 32) % 10)));
      adamUpdate(workspace.adam, arrays, [16, 32], { number, learningRate: 0.003, shardCount: 2, rowCount: 5 });
      update(Array.from({ length: 16 }, (_, i) => (gradients[16 + i] + gradients[48 + i]) / 5));
    }
    expectClose(weights, expected, 1e-4);
    expectClose(arrays.averages.subarray(16), averages, 1e-4);
  });
});

test.each([
  { name: "whole batches", network: perceptron(20, [8], 3), rowCount: 50, batchSize: 16, shards: 1 },
  { name: "a batch larger than the table", network: perceptron(20, [8], 3), rowCount: 50, batchSize: 999, shards: 1 },
  { name: "uneven shards and a last batch of one row", network: wide, rowCount: 102, batchSize: 101, shards: 2 },
])("training with $name equals a plain loop over eager gradients", async ({ network, rowCount, batchSize, shards }) => {
  const { cells, labels, rows } = rowsWith(rowCount);
  const { threads } = contextOf();
  const trained = await train(network, await examplesOf(rows, threads), batchSize, 2, threads);
  expect(shardCountFor(Math.min(batchSize, rowCount), trained.length)).toBe(shards);

  await tf.setBackend("cpu");
  const expected = Float64Array.from(network.initialWeights(seededRandom(1)));
  const { update, averages } = plainAdam(expected, LEARNING_RATE);
  const [order, random] = [range(rowCount), seededRandom(2)];
  for (let epoch = 0; epoch < 2; epoch++) {
    shuffle(order, random);
    for (let from = 0; from < rowCount; from += batchSize) {
      const batch = Array.from(order.subarray(from, from + batchSize));
      const inputs = tf.tensor(batch.map((i) => cells[i]));
      const targets = tf.tensor(
        oneHot(
          batch.map((i) => labels[i]),
          3,
        ),
        [batch.length, 3],
      );
      const gradients = lossGradients(network, inputs, targets, eagerWeights(network, expected));
      update(gradients.flatMap((gradient) => Array.from(gradient.dataSync(), (total) => total / batch.length)));
    }
  }
  expectClose(trained, averages, 1e-3);
});

test.each([
  { batchSize: 100, shards: 2 },
  { batchSize: 801, shards: 4 },
])("$shards shards give the same weights on any threads, even as they come and go", async ({ batchSize, shards }) => {
  const examples = await examplesOf(rowsWith(1605).rows, contextOf().threads);
  const alone = await train(wide, examples, batchSize, 4, contextOf().threads);
  expect(shardCountFor(batchSize, alone.length)).toBe(shards);
  let loans = 0;
  const changing = new Threads({ borrow: async (most) => Math.min(most, ++loans % 2), giveBack: () => {} });
  for (const threads of [changing, ...[2, 3, 4].map((count) => contextOf({ threads: count }).threads)]) {
    expectIdentical(await train(wide, examples, batchSize, 4, threads), alone);
  }
  expect(loans).toBeGreaterThan(0);
});

test("batches built from the recipe give the same weights as rows encoded once", async () => {
  const { rows } = rowsWith(333);
  const { threads } = contextOf({ threads: 2 });
  const [stored, built] = [await examplesOf(rows, threads), await examplesOf(rows, threads, 0)];
  expect(stored.source).toBeInstanceOf(Float32Array);
  expect(built.source).toBe(rows);
  expectIdentical(await train(wide, built, 150, 2, threads), await train(wide, stored, 150, 2, threads));
});

test("when one thread fails, the others stop waiting for it", async () => {
  const { rows } = rowsWith(400);
  const { threads } = contextOf({ threads: 2 });
  const examples = await examplesOf(rows, threads, 0);
  const ids = rows.recipe.ids.with(7, 2 ** 30);
  const source = { ...rows, recipe: { ...rows.recipe, ids } };
  await expect(train(wide, { ...examples, source }, 100, 1, threads)).rejects.toThrow("undefined");
});

test("threads that keep each other waiting break off, and the fit goes on alone to the same weights", async () => {
  const examples = await examplesOf(rowsWith(1000).rows, contextOf().threads);
  const alone = await train(wide, examples, 100, 1, contextOf().threads);
  const pause = new Int32Array(new SharedArrayBuffer(4));
  const { threads } = contextOf({ threads: 2 });
  const runs = vi.spyOn(threads, "run");
  // This reaches the calling thread's replica only.
  const sendGradients = Reflect.get(Replica.prototype, "sendGradients");
  vi.spyOn(Replica.prototype, "sendGradients").mockImplementation(function (this: Replica) {
    Atomics.wait(pause, 0, 0, 100);
    sendGradients.call(this);
  });
  onTestFinished(() => void vi.restoreAllMocks());
  expectIdentical(await train(wide, examples, 100, 1, threads), alone);
  expect(runs.mock.calls.map(([, , most]) => most)).toEqual([2, 1]);
});
