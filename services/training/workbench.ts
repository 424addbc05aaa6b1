import type { Sampling } from "../../lib/contracts/sampling.ts";
import type { RunTask } from "../../lib/platform/compute/pool.ts";
import type { Platform } from "../../lib/platform/platform.ts";
import type { ScratchFolder } from "../../lib/platform/scratch.ts";
import type { LearnerSpec, StepSpec } from "../../lib/spec/methods.ts";
import type * as compute from "./compute.ts";

/** A treatment and a learner. */
export interface Arm {
  steps: StepSpec[];
  learner: LearnerSpec;
}

/** What one trial or resample works with. */
export interface Workbench {
  platform: Platform;
  sampling: Sampling;
  folder: ScratchFolder;
  signal: AbortSignal;
}

export function trainingTasks({ pool }: Platform): RunTask<typeof compute> {
  return pool.tasks(new URL("compute.js", import.meta.url));
}
