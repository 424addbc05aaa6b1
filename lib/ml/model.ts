import type { Calibration } from "./decisions/calibration.ts";
import type { Decision } from "./decisions/decision.ts";
import type { Encoding } from "./table/encoding.ts";

/** All that it takes to go from a dataset's columns to probabilities and a label. It rests as a pack. */
export interface Model {
  summary: { features: string[] };
  encoding: Encoding;
  onnx: Uint8Array;
  calibration: Calibration;
  decision: Decision;
}
