import type { Attributes, Graph } from "../../onnx/graph.ts";

/** A tensor as the computation that gives it. Only what an output depends on ever reaches a graph. */
export interface Expression {
  /** An ONNX operator, or `Input` or `Constant`. */
  operator: string;
  operands: Expression[];
  shape: number[];
  attributes?: Attributes;
  /** What the operator takes as a last, integer input: the axes of a reduction. */
  axes?: number[];
  /** The cells of a `Constant`. */
  values?: Float32Array;
  /** This expression's `Relu`, once there is one. */
  rectified?: Expression;
}

/** A recorded function. */
export interface Trace {
  inputs: Expression[];
  outputs: Expression[];
  /** The length that stood for the number of rows. No other length is a multiple of it. */
  rows: number;
}

export function cellCount(shape: number[]): number {
  return shape.reduce((count, length) => count * length, 1);
}

/** Adds the trace to a graph, reading the named values as its inputs, and returns the names of its outputs. */
export function emit({ inputs, outputs, rows }: Trace, graph: Graph, inputNames: string[]): string[] {
  const names = new Map(inputs.map((input, i) => [input, inputNames[i]]));
  const dependsOnRows = (length: number): boolean => length % rows === 0;

  function add({ operator, operands, shape, attributes, axes, values }: Expression): string {
    if (values) {
      if (shape.some(dependsOnRows)) throw new Error("A traced constant depends on the number of rows.");
      return graph.constant(values, shape);
    }
    const list = operator === "Reshape" ? shape.map((length) => (dependsOnRows(length) ? -1 : length)) : axes;
    return graph.node(operator, [...operands.map(nameOf), ...(list ? [graph.integers(list)] : [])], attributes);
  }

  function nameOf(expression: Expression): string {
    const name = names.get(expression) ?? add(expression);
    names.set(expression, name);
    return name;
  }

  return outputs.map(nameOf);
}
