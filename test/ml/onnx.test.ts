import { expect, test } from "vitest";
import { Graph } from "#lib/ml/onnx/graph";
import { createSession, onnxRuntime, runInto } from "#lib/ml/onnx/runtime";
import { scoreRows } from "#lib/ml/onnx/score";
import { rowsOf, select } from "#lib/ml/table/rows";
import { blobs, contextOf, tableOf } from "../support/tables.ts";

function linear(weights: number[], columns: number, classes: number) {
  const graph = new Graph();
  const inputs = graph.input("inputs", ["rows", columns]);
  const product = graph.node("Gemm", [inputs, graph.constant(Float32Array.from(weights), [columns, classes])]);
  graph.output("scores", product, ["rows", classes]);
  return graph.serialise();
}

const twoRows = rowsOf(
  tableOf(
    [
      [1, 2],
      [3, 4],
    ],
    [0, 1],
  ),
  "none",
);

test("a graph carries named dimensions, constants and every kind of attribute", async () => {
  const graph = new Graph();
  const x = graph.input("x", ["rows", 2]);
  const products = graph.node("Gemm", [x, x], { transB: 1, alpha: { float: 0.5 } });
  const padded = graph.node("Pad", [products, graph.integers([0, 0, 0, 1])], { mode: "edge" });
  const turned = graph.node("Transpose", [padded], { perm: [1, 0] });
  graph.output("y", graph.node("Reshape", [turned, graph.integers([-1])]), ["cells"]);
  const session = await createSession(graph.serialise());
  const { y } = await session.run({ x: new (onnxRuntime().Tensor)("float32", Float32Array.of(1, 2, 3, 4), [2, 2]) });
  expect(Array.from(y.data as Float32Array)).toEqual([2.5, 5.5, 5.5, 12.5, 5.5, 12.5]);
});

test("a run can write into the caller's array, again and again", async () => {
  const { Tensor } = onnxRuntime();
  const session = await createSession(linear([2, 3], 1, 2));
  const scores = new Float32Array(2);
  for (const x of [1, 10]) {
    const inputs = new Tensor("float32", Float32Array.of(x), [1, 1]);
    await runInto(session, { inputs }, { scores: new Tensor("float32", scores, [1, 2]) });
    expect(Array.from(scores)).toEqual([2 * x, 3 * x]);
  }
});

test("scores come row by row, one for each class", async () => {
  const scores = await scoreRows(linear([1, 10, 100, 1000], 2, 2), twoRows, contextOf().threads);
  expect(Array.from(scores)).toEqual([201, 2010, 403, 4030]);
});

test("no rows give no scores", async () => {
  expect(await scoreRows(linear([1, 0, 0, 1], 2, 2), select(twoRows, []), contextOf().threads)).toHaveLength(0);
});

test("a graph for other classes is refused", async () => {
  await expect(scoreRows(linear([1, 1], 2, 1), twoRows, contextOf().threads)).rejects.toThrow("scores 1 classes");
});

test("many rows get the same scores on any number of threads", async () => {
  const { cells, labels } = blobs([20_000, 5001], 2);
  const rows = rowsOf(tableOf(cells, labels), "none");
  const swap = linear([0, 1, 1, 0], 2, 2);
  const expected = Float32Array.from(cells.flatMap(([a, b]) => [b, a]));
  for (const threads of [1, 3]) {
    const scores = await scoreRows(swap, rows, contextOf({ threads }).threads);
    expect(Buffer.from(scores.buffer).equals(Buffer.from(expected.buffer))).toBe(true);
  }
});
