import { z } from "zod";
import { Problem } from "../../problem.ts";
import { sum } from "../arrays.ts";
import { defineLearner } from "../learners/learner.ts";
import { encodedWidth } from "../table/encoding.ts";
import { rowCount } from "../table/rows.ts";

const MOST_EPOCHS = 100_000;
const MOST_WEIGHTS = 2 ** 25;
/** The values that one batch has in all layers together. */
const MOST_ACTIVATIONS = 2 ** 27;

const DEFAULT_SHAPE = { hidden: [64, 64], epochs: undefined, batchSize: 100 };

function scene(layers: number, units: number, epochs: number, batchSize: number) {
  return { hidden: Array.from({ length: layers }, () => units), epochs, batchSize };
}

/** Table 2 of Rendón et al. (2020). */
const SCENES = {
  indian: scene(4, 60, 500, 100),
  salinas: scene(6, 60, 500, 1000),
  paviaU: scene(5, 40, 500, 1000),
  pavia: scene(6, 40, 250, 1000),
  botswana: scene(6, 30, 250, 1000),
  ksc: scene(6, 60, 250, 1000),
};

const epochCount = z.int().min(1).max(MOST_EPOCHS);

const parameters = z.strictObject({
  network: z
    .enum(Object.keys(SCENES) as (keyof typeof SCENES)[])
    .optional()
    .describe("A scene of Rendón et al. (2020). It supplies hidden, epochs and batchSize where they are not given."),
  hidden: z
    .array(z.int().min(1).max(32_768))
    .max(64)
    .optional()
    .describe("The units of each hidden layer. Without network, the default is [64, 64]."),
  epochs: epochCount
    .optional()
    .describe("Passes over the training rows. Without it or network, early stopping chooses."),
  batchSize: z.int().min(1).max(65_536).optional().describe("Rows for each step. Without network, the default is 100."),
  learningRate: z.number().positive().max(1).default(0.001).describe("Adam's step size."),
  averageWeights: z.boolean().default(true).describe("Keep a running average of the weights, not their last values."),
  patience: epochCount
    .optional()
    .describe("Early stopping ends after this many epochs without a gain. The default is 10, or more on small tables."),
  maxEpochs: epochCount.default(500).describe("The most epochs that early stopping tries."),
});

type Parameters = z.output<typeof parameters>;

function resolve(given: Parameters): Parameters & { hidden: number[]; batchSize: number } {
  const shape = given.network ? SCENES[given.network] : DEFAULT_SHAPE;
  const epochs = given.epochs ?? shape.epochs;
  return {
    ...given,
    hidden: given.hidden ?? [...shape.hidden],
    batchSize: given.batchSize ?? shape.batchSize,
    ...(epochs !== undefined && { epochs }),
  };
}

function checkSize(widths: number[], batchRows: number): void {
  if (batchRows === 0 || widths[0] === 0) {
    throw new Problem("UNUSABLE_DATA", "A network needs at least one training row and one feature that has a value.");
  }
  const weightCount = sum(widths.slice(1).map((units, i) => units * (widths[i] + 1)));
  if (weightCount > MOST_WEIGHTS) {
    throw new Problem(
      "LIMIT_EXCEEDED",
      `Layers of ${widths.join(", ")} units have ${weightCount} weights, and the most is ${MOST_WEIGHTS}. ` +
        "Make hidden smaller, or use fewer features.",
    );
  }
  const mostRows = Math.floor(MOST_ACTIVATIONS / sum(widths));
  if (batchRows > mostRows) {
    throw new Problem("LIMIT_EXCEEDED", `A batch is too large for this network. Set batchSize to ${mostRows} or less.`);
  }
}

export const mlp = defineLearner({
  kind: "mlp",
  summary: "A multilayer perceptron with ReLU units, trained by Adam on softmax cross-entropy.",
  parameters,
  roundsParameter: "epochs",
  resolve,
  async fit(training, validation, given, context) {
    const { hidden, ...schedule } = resolve(given);
    const inputWidth = encodedWidth(training.encoding);
    const classCount = training.table.classes.names.length;
    checkSize([inputWidth, ...hidden, classCount], Math.min(schedule.batchSize, rowCount(training)));
    // TensorFlow.js is slow to load, and most readers of this file want the parameters only.
    const [{ perceptron }, { fitNetwork }] = await Promise.all([import("./perceptron.ts"), import("./fit.ts")]);
    return fitNetwork(perceptron(inputWidth, hidden, classCount), training, validation, schedule, context);
  },
});
