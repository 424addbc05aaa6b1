import { Problem } from "../../problem.ts";
import type { Context } from "../context.ts";
import type { FittedLearner } from "../learners/learner.ts";
import { seededRandom } from "../random.ts";
import { classCounts, type Rows, rowCount } from "../table/rows.ts";
import { compile } from "./compile.ts";
import { examplesOf } from "./examples.ts";
import type { Network } from "./network.ts";
import { validationLoss } from "./stopping.ts";
import { Trainer, type TrainingOptions } from "./trainer.ts";

const PATIENCE_EPOCHS = 10;
/** On a small table an epoch is a step or two, and ten of them show nothing. */
const PATIENCE_STEPS = 500;

export interface Schedule extends Omit<TrainingOptions, "expectedEpochs"> {
  /** While undefined, early stopping chooses. */
  epochs?: number;
  patience?: number;
  maxEpochs: number;
}

/** Trains for `epochs`, or else keeps the epoch with the lowest validation loss. */
export async function fitNetwork(
  network: Network,
  training: Rows,
  validation: Rows | undefined,
  schedule: Schedule,
  context: Context,
): Promise<FittedLearner> {
  const { seed, threads } = context;
  const { epochs, maxEpochs } = schedule;
  const random = seededRandom(seed);
  const { program, exportWith } = await compile(network);
  const examples = await examplesOf(training, threads);
  const options = { ...schedule, expectedEpochs: epochs ?? Math.min(maxEpochs, 2 * PATIENCE_EPOCHS) };
  const trainer = new Trainer(program, network.initialWeights(random), examples, options, random, threads);
  if (epochs !== undefined) {
    while (trainer.epochs < epochs) await trainer.runEpoch();
    return { onnx: exportWith(trainer.weights), rounds: epochs };
  }

  if (!validation || rowCount(validation) === 0) {
    throw new Problem("NOT_APPLICABLE", "Early stopping needs validation rows, and there are none. Set epochs.");
  }
  const lossOf = validationLoss(program, await examplesOf(validation, threads), classCounts(training));
  const patience = schedule.patience ?? Math.max(PATIENCE_EPOCHS, Math.ceil(PATIENCE_STEPS / trainer.stepsPerEpoch));
  const best = { loss: Infinity, epochs: 0, weights: new Float32Array(program.weightCount) };
  while (trainer.epochs < Math.min(maxEpochs, best.epochs + patience)) {
    await trainer.runEpoch();
    const loss = await lossOf(trainer.weights);
    if (loss >= best.loss) continue;
    best.loss = loss;
    best.epochs = trainer.epochs;
    best.weights.set(trainer.weights);
  }
  if (best.epochs === maxEpochs) context.warn(`The network was still improving at maxEpochs (${maxEpochs}).`);
  return { onnx: exportWith(best.weights), rounds: best.epochs };
}
