import { sum } from "../arrays.ts";
import { Graph } from "../onnx/graph.ts";
import { lossGradients, type Network } from "./network.ts";
import { trace } from "./trace/backend.ts";
import { cellCount, emit, type Trace } from "./trace/expression.ts";

const CACHED_NETWORKS = 64;

/**
 * A network as ONNX graphs, for any number of rows, and as plain data for other threads. Weights and gradients cross
 * as one column each, because the Node binding charges by the tensor.
 */
export interface Program {
  key: string;
  inputWidth: number;
  classCount: number;
  weightCount: number;
  /** From `inputs`, `weights` and one-hot `targets` to `gradient`, summed over the rows. */
  gradientGraph: Uint8Array;
  /** From `inputs` and `weights` to `scores`. */
  scoreGraph: Uint8Array;
}

export interface CompiledNetwork {
  program: Program;
  /** The graph of a fitted learner, with these weights in it. */
  exportWith: (weights: Float32Array) => Uint8Array;
}

const compiled = new Map<string, CompiledNetwork>();

/** Traces a network, once for all the fits that share its shape. */
export async function compile(network: Network): Promise<CompiledNetwork> {
  const result = compiled.get(network.key) ?? (await traceNetwork(network));
  compiled.set(network.key, result);
  if (compiled.size > CACHED_NETWORKS) compiled.delete([...compiled.keys()][0]);
  return result;
}

async function traceNetwork(network: Network): Promise<CompiledNetwork> {
  const { key, inputWidth, classCount, weightShapes } = network;
  const forward = await trace([["rows", inputWidth], ...weightShapes], ([inputs, ...weights]) => [
    network.scores(inputs, weights),
  ]);
  const backward = await trace(
    [["rows", inputWidth], ["rows", classCount], ...weightShapes],
    ([inputs, targets, ...weights]) => lossGradients(network, inputs, targets, weights),
  );
  const program = {
    key,
    inputWidth,
    classCount,
    weightCount: weightCountOf(network),
    gradientGraph: gradientGraph(network, backward),
    scoreGraph: scoreGraph(network, forward),
  };
  return { program, exportWith: (weights) => scoreGraph(network, forward, weights) };
}

function gradientGraph(network: Network, backward: Trace): Uint8Array {
  const graph = new Graph();
  const inputs = graph.input("inputs", ["rows", network.inputWidth]);
  const targets = graph.input("targets", ["rows", network.classCount]);
  const gradients = emit(backward, graph, [inputs, targets, ...addWeights(graph, network)]);
  const columns = gradients.map((gradient, i) =>
    isColumn(network.weightShapes[i]) ? gradient : graph.node("Reshape", [gradient, graph.integers([-1, 1])]),
  );
  graph.output("gradient", graph.node("Concat", columns, { axis: 0 }), [weightCountOf(network), 1]);
  return graph.serialise();
}

function scoreGraph(network: Network, forward: Trace, weights?: Float32Array): Uint8Array {
  const graph = new Graph();
  const inputs = graph.input("inputs", ["rows", network.inputWidth]);
  const [scores] = emit(forward, graph, [inputs, ...addWeights(graph, network, weights)]);
  graph.output("scores", scores, ["rows", network.classCount]);
  return graph.serialise();
}

/** Adds each weight tensor: as a constant if `values` are given, and otherwise as a part of the input `weights`. */
function addWeights(graph: Graph, network: Network, values?: Float32Array): string[] {
  const shapes = network.weightShapes;
  let end = 0;
  if (values) return shapes.map((shape) => graph.constant(values.subarray(end, (end += cellCount(shape))), shape));
  const column = graph.input("weights", [weightCountOf(network), 1]);
  const parts = graph.nodeWithResults(shapes.length, "Split", [column, graph.integers(shapes.map(cellCount))]);
  return parts.map((part, i) =>
    isColumn(shapes[i]) ? part : graph.node("Reshape", [part, graph.integers(shapes[i])]),
  );
}

function isColumn(shape: number[]): boolean {
  return shape.length === 2 && shape[1] === 1;
}

function weightCountOf({ weightShapes }: Network): number {
  return sum(weightShapes.map(cellCount));
}
