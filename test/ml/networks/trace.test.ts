import "@tensorflow/tfjs-backend-cpu";
import { describe, expect, test } from "vitest";
import { compile } from "#lib/ml/networks/compile";
import { lossGradients } from "#lib/ml/networks/network";
import { perceptron } from "#lib/ml/networks/perceptron";
import { tf } from "#lib/ml/networks/tensorflow";
import { trace } from "#lib/ml/networks/trace/backend";
import { emit } from "#lib/ml/networks/trace/expression";
import { tensorOver } from "#lib/ml/networks/workspace";
import { Graph } from "#lib/ml/onnx/graph";
import { createSession } from "#lib/ml/onnx/runtime";
import { seededRandom } from "#lib/ml/random";
import { gaussian } from "../../support/tables.ts";
import { eagerWeights, expectClose, oneHot } from "./reference.ts";

function noise(length: number, seed: number, scale = 1) {
  const random = seededRandom(seed);
  return Float32Array.from({ length }, () => scale * gaussian(random));
}

async function run(graph: Uint8Array, feeds) {
  const session = await createSession(graph);
  const [output] = Object.values(await session.run(feeds));
  await session.release();
  return output.data as Float32Array;
}

// Lengths of 1, equal lengths and the first stand-in for the row count are where a tracer could confuse dimensions.
describe.each([
  { width: 200, hidden: [60, 60, 60, 60], classes: 17, rows: 100 },
  { width: 5, hidden: [5], classes: 5, rows: 5 },
  { width: 1, hidden: [1, 1], classes: 2, rows: 1 },
  { width: 101, hidden: [103, 202], classes: 3, rows: 7 },
  { width: 4, hidden: [], classes: 3, rows: 101 },
])("a $width-$hidden-$classes network on $rows rows", ({ width, hidden, classes, rows }) => {
  const network = perceptron(width, hidden, classes);
  const initial = network.initialWeights(seededRandom(1));
  const weights = noise(initial.length, 2, 0.05).map((change, i) => initial[i] + Math.abs(change));
  const cells = noise(rows * width, 3);
  const inputs = tensorOver(cells, [rows, width]);
  const targets = oneHot(
    Array.from({ length: rows }, (_, i) => (i * 7) % classes),
    classes,
  );

  test("has the gradients of eager TensorFlow.js", async () => {
    const { program } = await compile(network);
    const traced = await run(program.gradientGraph, {
      inputs,
      targets: tensorOver(targets, [rows, classes]),
      weights: tensorOver(weights, [weights.length, 1]),
    });
    await tf.setBackend("cpu");
    const [x, y] = [tf.tensor(cells, [rows, width]), tf.tensor(targets, [rows, classes])];
    let offset = 0;
    for (const gradient of lossGradients(network, x, y, eagerWeights(network, weights))) {
      expectClose(traced.subarray(offset, (offset += gradient.size)), gradient.dataSync(), 1e-4);
    }
    expect(offset).toBe(traced.length);
  });

  test("exports the scores of eager TensorFlow.js", async () => {
    const exported = await run((await compile(network)).exportWith(weights), { inputs });
    await tf.setBackend("cpu");
    const eager = network.scores(tf.tensor(cells, [rows, width]), eagerWeights(network, weights));
    expectClose(exported, eager.dataSync(), 1e-5);
  });
});

test("the gradient of a layer without hidden units is (softmax − target) × input", async () => {
  const { program } = await compile(perceptron(1, [], 2));
  // Logits of 0 and ln 3 give probabilities of 1/4 and 3/4.
  const gradient = await run(program.gradientGraph, {
    inputs: tensorOver(Float32Array.of(2), [1, 1]),
    targets: tensorOver(Float32Array.of(1, 0), [1, 2]),
    weights: tensorOver(Float32Array.of(0, 0, 0, Math.log(3)), [4, 1]),
  });
  expectClose(gradient, [-1.5, 1.5, -0.75, 0.75], 1e-6);
});

test("the gradient step is fused: one softmax, and no separate bias, exponential or logarithm", async () => {
  const network = perceptron(3, [4], 2);
  const recorded = await trace([["rows", 3], ["rows", 2], ...network.weightShapes], ([inputs, targets, ...weights]) =>
    lossGradients(network, inputs, targets, weights),
  );
  const counts = {};
  const graph = new Graph();
  graph.node = (operator) => String((counts[operator] = (counts[operator] ?? 0) + 1));
  emit(recorded, graph, ["x", "y", "w0", "b0", "w1", "b1"]);
  expect(counts).toEqual({
    Gemm: 5,
    Relu: 1,
    Transpose: 2,
    Softmax: 1,
    Add: 1,
    Sub: 1,
    HardSigmoid: 1,
    Mul: 1,
    ReduceSum: 2,
  });
});

test("what only looks like a softmax is recorded as written", async () => {
  const alongColumns = ([x]) => [tf.exp(tf.sub(x, tf.logSumExp(x, 0, true)))];
  const graph = new Graph();
  const [result] = emit(await trace([[2, 2]], alongColumns), graph, [graph.input("x", [2, 2])]);
  graph.output("y", result, [2, 2]);
  const x = tensorOver(Float32Array.of(1, 2, 3, 2).map(Math.log), [2, 2]);
  expectClose(await run(graph.serialise(), { x }), [0.25, 0.5, 0.75, 0.5], 1e-6);
});

test("an operation that the tracer lacks is named", async () => {
  await expect(trace([["rows", 2]], ([x]) => [tf.mean(x, 0)])).rejects.toThrow("'Mean' not registered");
});

test("networks of one shape are traced once, and tracing leaves no tensors behind", async () => {
  const { numTensors } = tf.engine().state;
  expect(await compile(perceptron(9, [8], 7))).toBe(await compile(perceptron(9, [8], 7)));
  expect(tf.engine().state.numTensors).toBe(numTensors);
});

test("initial weights fill Glorot's range, and biases are zero", () => {
  const weights = perceptron(100, [], 50).initialWeights(seededRandom(1));
  expect(Math.max(...weights)).toBeCloseTo(0.2, 3);
  expect(Math.min(...weights)).toBeCloseTo(-0.2, 3);
  expect(weights.subarray(5000)).toEqual(new Float32Array(50));
});
