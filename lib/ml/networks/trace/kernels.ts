import { tf } from "../tensorflow.ts";
import { cellCount, type Expression } from "./expression.ts";
import * as operations from "./operations.ts";

/** The attributes that TensorFlow.js passes, each to the kernels that have it. */
export interface KernelAttributes {
  shape: number[];
  perm: number[];
  axis?: number | number[];
  reductionIndices?: number | number[];
  keepDims: boolean;
  transposeA: boolean;
  transposeB: boolean;
  alpha: number;
  dtype: string;
}

type Kernel = (inputs: Record<string, Expression>, attributes: KernelAttributes) => Expression;

function reduction(operator: string): Kernel {
  return ({ x }, { axis, reductionIndices, keepDims }) => {
    const axes = tf.util.parseAxisParam(axis ?? reductionIndices ?? [...x.shape.keys()], x.shape);
    const reduced = operations.reduce(operator, x, axes);
    const remaining = x.shape.filter((_, i) => !axes.includes(i));
    return keepDims ? reduced : operations.reshape(reduced, remaining);
  };
}

/** What each TensorFlow.js kernel records. A model that needs another fails with that kernel's name. */
export const kernels: Record<string, Kernel> = {
  Identity: ({ x }) => x,
  Cast: ({ x }, { dtype }) => {
    if (dtype !== "float32") throw new Error(`A cast to ${dtype} cannot be traced.`);
    return x;
  },
  Reshape: ({ x }, { shape }) => operations.reshape(x, tf.util.inferFromImplicitShape(shape, cellCount(x.shape))),
  Transpose: ({ x }, { perm }) => operations.transpose(x, perm),
  Add: ({ a, b }) => operations.add(a, b),
  Sub: ({ a, b }) => operations.binary("Sub", a, b),
  Multiply: ({ a, b }) => operations.multiply(a, b),
  Neg: ({ x }) => operations.unary("Neg", x),
  Log: ({ x }) => operations.unary("Log", x),
  Exp: ({ x }) => operations.exp(x),
  Relu: ({ x }) => operations.relu(x),
  Step: ({ x }, { alpha }) => {
    if (alpha !== 0) throw new Error("A leaky step cannot be traced.");
    return operations.step(x);
  },
  Sum: reduction("ReduceSum"),
  Max: reduction("ReduceMax"),
  BatchMatMul: ({ a, b }, { transposeA, transposeB }) => {
    const [left, right] = [a, b].map(operations.singleMatrix);
    const product = operations.matrixProduct(left, right, transposeA, transposeB);
    return operations.reshape(product, [...a.shape.slice(0, -2), ...product.shape]);
  },
};
