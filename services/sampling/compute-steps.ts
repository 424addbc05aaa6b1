// Runs in a compute process.
import { applyStep, openRows, type StepCall } from "../../lib/folds/open-rows.ts";
import type { Host } from "../../lib/platform/compute/protocol.ts";

export async function runStep(call: StepCall, { threads }: Host): Promise<void> {
  await applyStep(call, await openRows(call.files), { threads });
}
