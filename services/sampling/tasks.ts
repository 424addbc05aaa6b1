import type { ComputePool, RunTask } from "../../lib/platform/compute/pool.ts";
import type * as files from "./compute-files.ts";
import type * as steps from "./compute-steps.ts";

export const fileTasks = (pool: ComputePool): RunTask<typeof files> =>
  pool.tasks(new URL("compute-files.js", import.meta.url));
export const stepTasks = (pool: ComputePool): RunTask<typeof steps> =>
  pool.tasks(new URL("compute-steps.js", import.meta.url));
