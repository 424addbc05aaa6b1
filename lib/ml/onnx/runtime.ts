import { createRequire } from "node:module";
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
