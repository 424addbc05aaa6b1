import { type MetricName, metrics } from "../metrics/registry.ts";
import type { Classes } from "../table/table.ts";
import { bayesRule } from "./bayes-rule.ts";
import type { Calibration } from "./calibration.ts";
import { OffsetSearch } from "./offset-search.ts";
import { sampleOf } from "./sample.ts";
import type { Scored } from "./scored.ts";

/** The label is argmax(slope × score + bias + offset), with ties going to the lowest class. */
export interface Decision {
  offsets: number[];
}

/** The learner's own choice, whatever the calibration. */
export function argmaxDecision({ biases }: Calibration): Decision {
  return { offsets: biases.map((bias) => 0 - bias) };
}

/** The metric that a decision is tuned for: the given one, unless it ignores the decision or a trivial rule wins it. */
export function tunedMetric(metric: MetricName, classes: Classes): MetricName {
  return metrics[metric].standIn?.(classes) ?? metric;
}

/** The Bayes rule for the metric under the calibrated probabilities, moved only where the labels clearly disagree. */
export function tuneDecision(validation: Scored, calibration: Calibration, metric: MetricName): Decision {
  if (validation.labels.length === 0) return argmaxDecision(calibration);
  const objective = metrics[tunedMetric(metric, validation.classes)].ofTally;
  if (objective === undefined) throw new Error(`${metric} needs a stand-in that depends on the predicted labels.`);
  const sample = sampleOf(validation, calibration);
  const start = bayesRule(sample, calibration, objective);
  return { offsets: new OffsetSearch(sample, calibration, objective, start).run() };
}
