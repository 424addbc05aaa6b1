import type { backend_util, Tensor, TensorInfo } from "@tensorflow/tfjs-core";
import { tf } from "../tensorflow.ts";
import type { Expression, Trace } from "./expression.ts";
import { type KernelAttributes, kernels } from "./kernels.ts";
import { constant } from "./operations.ts";

const BACKEND = "trace";

/** A TensorFlow.js backend that computes nothing: the data of each tensor is the expression that would give it. */
class TraceBackend extends tf.KernelBackend {
  override write(values: backend_util.BackendValues, shape: number[]): object {
    return infoOf(constant(Float32Array.from(values as Float32Array), shape)).dataId;
  }

  // Expressions are ordinary garbage, so there are no references to count.
  override incRef(): void {}

  override numDataIds(): number {
    return 0;
  }

  override disposeData(): boolean {
    return true;
  }
}

function infoOf(expression: Expression): TensorInfo {
  return { dataId: { expression }, shape: expression.shape, dtype: "float32" };
}

function expressionOf({ dataId }: TensorInfo): Expression {
  return (dataId as { expression: Expression }).expression;
}

tf.registerBackend(BACKEND, () => new TraceBackend(), -1);
for (const [kernelName, kernel] of Object.entries(kernels)) {
  tf.registerKernel({
    kernelName,
    backendName: BACKEND,
    kernelFunc: ({ inputs, attrs }) => {
      const operands = Object.entries(inputs).map(([name, tensor]) => [name, expressionOf(tensor as TensorInfo)]);
      return infoOf(kernel(Object.fromEntries(operands), attrs as unknown as KernelAttributes));
    },
  });
}

/**
 * Records a function of tensors with the given shapes, for any number of rows. The function must not use that number
 * as a value. This leaves the tracing backend selected, so code that runs eagerly selects its own first.
 */
export async function trace(shapes: (number | "rows")[][], compute: (inputs: Tensor[]) => Tensor[]): Promise<Trace> {
  const rows = unusedPrime(shapes.flat().filter((length) => length !== "rows"));
  const inputs = shapes.map((shape) => ({
    operator: "Input",
    operands: [],
    shape: shape.map((length) => (length === "rows" ? rows : length)),
  }));
  await tf.setBackend(BACKEND);
  let outputs: Expression[] = [];
  tf.tidy(() => {
    outputs = compute(inputs.map((input) => tf.engine().makeTensorFromTensorInfo(infoOf(input)))).map(expressionOf);
  });
  return { inputs, outputs, rows };
}

/** A prime that divides none of the lengths, and so no product of them. */
function unusedPrime(lengths: number[]): number {
  for (let candidate = 101; ; candidate++) {
    let divisor = 2;
    while (candidate % divisor !== 0) divisor++;
    if (divisor === candidate && lengths.every((length) => length % candidate !== 0)) return candidate;
  }
}
