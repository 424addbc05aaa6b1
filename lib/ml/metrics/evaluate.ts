import { quoteLabels } from "../../problem.ts";
import type { Calibration } from "../decisions/calibration.ts";
import type { Decision } from "../decisions/decision.ts";
import type { Scored } from "../decisions/scored.ts";
import type { Metric } from "./metric.ts";
import { Outcome } from "./outcome.ts";
import { type MetricName, metricNames, metrics } from "./registry.ts";

export interface Evaluation {
  metrics: Record<MetricName, number | null>;
  /** Why each null metric is null. */
  undefinedMetrics: Partial<Record<MetricName, string>>;
  /** Null for a class without test rows. */
  recallByClass: (number | null)[];
  /** True class × predicted class. */
  confusion: number[][];
  warnings: string[];
}

export function evaluate(scored: Scored, calibration: Calibration, decision: Decision): Evaluation {
  const { labels, classes } = scored;
  const outcome = new Outcome(scored, calibration, decision);
  const values = {} as Evaluation["metrics"];
  const undefinedMetrics: Evaluation["undefinedMetrics"] = {};
  for (const name of metricNames) {
    const reason = whyUndefined(metrics[name], outcome, classes.names);
    values[name] = reason === undefined ? metrics[name].measure(outcome) : null;
    if (reason !== undefined) undefinedMetrics[name] = reason;
  }

  const { actual, predicted } = outcome;
  const confusion = actual.map(() => actual.map(() => 0));
  for (let row = 0; row < labels.length; row++) confusion[labels[row]][predicted[row]]++;
  const absent = classes.names.filter((_, c) => actual[c] === 0);
  return {
    metrics: values,
    undefinedMetrics,
    recallByClass: actual.map((rows, c) => (rows > 0 ? confusion[c][c] / rows : null)),
    confusion,
    warnings: absent.length > 0 ? [`Classes without test rows are left out of averages: ${quoteLabels(absent)}.`] : [],
  };
}

/** One metric, at the cost of just what it needs. Null where `evaluate` gives null. */
export function measure(
  metric: MetricName,
  scored: Scored,
  calibration: Calibration,
  decision: Decision,
): number | null {
  const outcome = new Outcome(scored, calibration, decision);
  const reason = whyUndefined(metrics[metric], outcome, scored.classes.names);
  return reason === undefined ? metrics[metric].measure(outcome) : null;
}

function whyUndefined({ needs }: Metric, { actual, positive }: Outcome, names: string[]): string | undefined {
  const present = names.filter((_, c) => actual[c] > 0);
  if (present.length === 0) return "There are no test rows.";
  if (needs === "twoClasses" && present.length === 1) return `Every test row is of class ${quoteLabels(present)}.`;
  if (needs === "positiveRows" && positive !== undefined && actual[positive] === 0) {
    return `No test row is of the positive class ${quoteLabels([names[positive]])}.`;
  }
  return undefined;
}
