// Builds expressions, and simplifies each as it is built. On small networks an operator's dispatch costs as much as its
// arithmetic, so the aim is few operators, and those that ONNX Runtime vectorises.
import { isDeepStrictEqual } from "node:util";
import { tf } from "../tensorflow.ts";
import { cellCount, type Expression } from "./expression.ts";

/** Takes the smallest normal float to 1 or more. */
const STEP_SLOPE = 2 ** 126;

/** Added to every probability. Smaller ones turn into denormal numbers on the way back, which are slow. */
const PROBABILITY_FLOOR = 2 ** -60;

export function constant(values: Float32Array, shape: number[]): Expression {
  return { operator: "Constant", operands: [], shape, values };
}

export function reshape(x: Expression, shape: number[]): Expression {
  const source = unshaped(x);
  if (isDeepStrictEqual(source.shape, shape)) return source;
  return source.values ? constant(source.values, shape) : { operator: "Reshape", operands: [source], shape };
}

export function transpose(x: Expression, perm: number[]): Expression {
  return { operator: "Transpose", operands: [x], shape: perm.map((axis) => x.shape[axis]), attributes: { perm } };
}

export function unary(operator: string, x: Expression): Expression {
  return { operator, operands: [x], shape: x.shape };
}

export function binary(operator: string, a: Expression, b: Expression): Expression {
  return { operator, operands: [a, b], shape: tf.backend_util.assertAndGetBroadcastShape(a.shape, b.shape) };
}

/** Keeps the reduced axes, at length 1. */
export function reduce(operator: string, x: Expression, axes: number[]): Expression {
  return { operator, operands: [x], axes, shape: x.shape.map((length, axis) => (axes.includes(axis) ? 1 : length)) };
}

export function matrixProduct(a: Expression, b: Expression, transposeA: boolean, transposeB: boolean): Expression {
  return {
    operator: "Gemm",
    operands: [a, b],
    shape: [a.shape[transposeA ? 1 : 0], b.shape[transposeB ? 0 : 1]],
    attributes: { transA: Number(transposeA), transB: Number(transposeB) },
  };
}

/** A bias joins the matrix product before it. */
export function add(a: Expression, b: Expression): Expression {
  const total = binary("Add", a, b);
  const isBias = a.operator === "Gemm" && a.operands.length === 2 && isDeepStrictEqual(total.shape, a.shape);
  return isBias ? { ...a, operands: [...a.operands, b], rectified: undefined } : total;
}

/** Differentiation starts from ones and spreads them by multiplying, none of which needs to run. */
export function multiply(a: Expression, b: Expression): Expression {
  const product = binary("Mul", a, b);
  if (isOnes(a) && isDeepStrictEqual(b.shape, product.shape)) return b;
  if (isOnes(b) && isDeepStrictEqual(a.shape, product.shape)) return a;
  return product;
}

export function relu(x: Expression): Expression {
  return (x.rectified ??= unary("Relu", x));
}

/**
 * 1 where x is positive, and 0 elsewhere: a steep `HardSigmoid`, since `Sign` and `Where` are not vectorised. It reads
 * the ReLU of x where there is one, which leaves ONNX Runtime free to fuse that into the product before it.
 */
export function step(x: Expression): Expression {
  const attributes = { alpha: { float: STEP_SLOPE }, beta: { float: 0 } };
  return { ...unary("HardSigmoid", x.rectified ?? x), attributes };
}

/** exp(z − log Σ exp z) is a softmax. */
export function exp(x: Expression): Expression {
  const [logits, normaliser] = operandsOf(x, "Sub");
  if (!normaliser || !isLogSumExp(normaliser, logits)) return unary("Exp", x);
  return binary("Add", unary("Softmax", logits), constant(Float32Array.of(PROBABILITY_FLOOR), []));
}

/** Whether x is max z + log Σ exp(z − max z), along the last axis of z. */
function isLogSumExp(x: Expression, z: Expression): boolean {
  const [largest, logarithm] = operandsOf(unshaped(x), "Add").map(unshaped);
  const [total] = operandsOf(logarithm, "Log").map(unshaped);
  const [shifted] = operandsOf(operandsOf(total, "ReduceSum")[0], "Exp");
  const [minuend, subtrahend] = operandsOf(shifted, "Sub");
  return (
    minuend === z &&
    subtrahend === largest &&
    operandsOf(largest, "ReduceMax")[0] === z &&
    [x, largest, total].every(({ shape }) => isDeepStrictEqual(shape, z.shape.with(-1, 1)))
  );
}

/** None unless x is that operator. */
function operandsOf(x: Expression | undefined, operator: string): Expression[] {
  return x?.operator === operator ? x.operands : [];
}

function unshaped(x: Expression): Expression {
  return x.operator === "Reshape" ? x.operands[0] : x;
}

function isOnes({ values }: Expression): boolean {
  return values?.every((value) => value === 1) ?? false;
}

/** A batch of one matrix, as that matrix. */
export function singleMatrix(x: Expression): Expression {
  if (cellCount(x.shape.slice(0, -2)) !== 1) throw new Error("A product of several matrices cannot be traced.");
  return reshape(x, x.shape.slice(-2));
}
