import type { Evaluation } from "../../lib/contracts/evaluation.ts";
import type { Sampling } from "../../lib/contracts/sampling.ts";
import type { Platform } from "../../lib/platform/platform.ts";
import { resampleHandler } from "./resamples.ts";
import { trialHandler } from "./trials.ts";

/** Pulls trials and resamples from the queue, and drives each through sampling and evaluation. */
export async function startTraining(platform: Platform, sampling: Sampling, evaluation: Evaluation): Promise<void> {
  await platform.queue.work("trials-cpu", trialHandler(platform, sampling, evaluation));
  await platform.queue.work("resample", resampleHandler(platform, sampling));
}
