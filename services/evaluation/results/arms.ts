import { sum } from "../../../lib/ml/arrays.ts";
import { metrics } from "../../../lib/ml/metrics/registry.ts";
import { summarise } from "../../../lib/ml/statistics/summary.ts";
import type { ProblemData } from "../../../lib/problem.ts";
import type { ArmResult, Outcome } from "../../../lib/spec/results.ts";

export interface FinishedTrial {
  task: number;
  treatment: number;
  learner: number;
  error?: ProblemData;
  outcome?: Outcome;
  warnings: string[];
  metrics: Record<string, number | null>;
}

export interface ArmDesign {
  plannedTrials: number;
  /** Widens intervals for the overlap between trials' training rows. */
  testToTrainRatio: number;
}

const MAX_WARNINGS = 20;

/** Metrics are averaged over trials. Predictions are not pooled, except in the confusion matrix. */
export function summariseArm(
  trials: FinishedTrial[],
  design: ArmDesign,
): Omit<ArmResult, "dataset" | "task" | "treatment" | "learner"> {
  const errors = trials.flatMap(({ error }) => error ?? []);
  const scored = trials.filter(({ outcome }) => outcome);
  const outcomes = scored.map(({ outcome }) => outcome!);
  return {
    status: statusOf(scored.length, errors, design),
    reason: errors[0]?.detail,
    trials: trials.length,
    failed: errors.length,
    metrics: Object.fromEntries(
      Object.values(metrics).map(({ name, bounds }) => {
        const values = scored.flatMap((trial) => trial.metrics[name] ?? []);
        const summary =
          values.length > 0
            ? summarise(values, { ...design, bounds })
            : { mean: null, sd: null, low: null, high: null };
        const reason = outcomes.find(({ undefinedMetrics }) => name in undefinedMetrics)?.undefinedMetrics[name];
        return [name, { ...summary, trials: values.length, reason: scored.length > 0 ? reason : errors[0]?.detail }];
      }),
    ),
    recallByClass: (outcomes[0]?.recallByClass ?? []).map(({ label }, index) => {
      const recalls = outcomes.flatMap(({ recallByClass }) => recallByClass[index].recall ?? []);
      return { label, recall: recalls.length > 0 ? sum(recalls) / recalls.length : null };
    }),
    confusion: outcomes[0] && {
      labels: outcomes[0].confusion.labels,
      counts: outcomes[0].confusion.counts.map((row, i) =>
        row.map((_, j) => sum(outcomes.map(({ confusion }) => confusion.counts[i][j]))),
      ),
    },
    warnings: [...new Set(trials.flatMap(({ warnings }) => warnings))].slice(0, MAX_WARNINGS),
  };
}

function statusOf(scored: number, errors: ProblemData[], { plannedTrials }: ArmDesign): ArmResult["status"] {
  if (scored === plannedTrials) return "succeeded";
  if (errors.length < plannedTrials) return "incomplete";
  return errors.every(({ reason }) => reason === "CLASS_TOO_SMALL" || reason === "NOT_APPLICABLE")
    ? "notApplicable"
    : "failed";
}
