import { createRequire } from "node:module";
import { MessageChannel } from "node:worker_threads";
import type * as ort from "onnxruntime-node";

/** ONNX Runtime, loaded on first use. This is the only way in, because its telemetry must be off before it loads. */
export function onnxRuntime(): typeof ort {
  process.env.ORT_DISABLE_TELEMETRY = "1";
  return createRequire(import.meta.url)("onnxruntime-node") as typeof ort;
}

/**
 * A session on the calling thread alone: the thread budget is spent by `Threads`. `set_denormal_as_zero` stays off. It
 * acts only on the thread that opens the first session, JavaScript included, so results would depend on the thread.
 */
export function createSession(graph: Uint8Array): Promise<ort.InferenceSession> {
  return onnxRuntime().InferenceSession.create(graph, {
    intraOpNumThreads: 1,
    interOpNumThreads: 1,
    logSeverityLevel: 3,
  });
}

const nowhere = new MessageChannel().port1;
nowhere.close();

/**
 * Left to the garbage collector, the results of repeated runs keep taking new pages, which can cost as much as a run. A
 * buffer that is sent to a closed port is freed at once.
 */
export function freeNow(results: ort.Tensor[]): void {
  nowhere.postMessage(
    null,
    results.map(({ data }) => (data as Float32Array).buffer as ArrayBuffer),
  );
}

/** Runs a session that writes its results into the given tensors. The binding also returns a fresh copy of each. */
export async function runInto(
  session: ort.InferenceSession,
  feeds: ort.InferenceSession.FeedsType,
  results: Record<string, ort.Tensor>,
): Promise<void> {
  freeNow(Object.values(await session.run(feeds, results)));
}
