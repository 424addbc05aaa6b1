import { accuracy, balancedAccuracy, f1, gMean, mcc, precision, recall, tprTimesTnr } from "./label-metrics.ts";
import type { Metric } from "./metric.ts";
import { averagePrecision, brier, logLoss, rocAuc } from "./score-metrics.ts";

const registered = {
  gMean,
  balancedAccuracy,
  precision,
  recall,
  f1,
  mcc,
  tprTimesTnr,
  rocAuc,
  averagePrecision,
  brier,
  logLoss,
  accuracy,
};

export type MetricName = keyof typeof registered;

export const metrics: { [Name in MetricName]: Metric<Name> } = registered;

export const metricNames = Object.keys(metrics) as unknown as readonly [MetricName, ...MetricName[]];
