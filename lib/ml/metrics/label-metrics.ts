import { sum } from "../arrays.ts";
import { defineMetric, type Metric } from "./metric.ts";
import { macroMean, positiveOrMacro, type Tally } from "./tally.ts";

type Definition<Name extends string> = Pick<Metric<Name>, "name" | "summary"> &
  Partial<Pick<Metric, "bounds" | "needs" | "standIn">> & { ofTally: (tally: Tally) => number };

function labelMetric<const Name extends string>(definition: Definition<Name>): Metric<Name> {
  return defineMetric({
    higherIsBetter: true,
    bounds: [0, 1],
    needs: "twoClasses",
    measure: (outcome) => definition.ofTally(outcome.tally),
    ...definition,
  });
}

export const gMean = labelMetric({
  name: "gMean",
  summary: "The geometric mean of the classes' recalls, which is 0 if any class is never found.",
  // Logarithms, because a product of hundreds of recalls underflows.
  ofTally: ({ hits, actual }) => Math.exp(macroMean(actual, (c) => Math.log(hits[c] / actual[c]))),
});

export const balancedAccuracy = labelMetric({
  name: "balancedAccuracy",
  summary: "The mean of the classes' recalls.",
  ofTally: ({ hits, actual }) => macroMean(actual, (c) => hits[c] / actual[c]),
});

export const precision = labelMetric({
  name: "precision",
  summary: "The share of predicted positives that are positive; the macro average with more than two classes.",
  ofTally: (tally) => positiveOrMacro(tally, (c) => (tally.predicted[c] > 0 ? tally.hits[c] / tally.predicted[c] : 0)),
  standIn: () => "f1",
});

export const recall = labelMetric({
  name: "recall",
  summary: "The share of positives that are found; the macro average with more than two classes.",
  needs: "positiveRows",
  ofTally: (tally) => positiveOrMacro(tally, (c) => tally.hits[c] / tally.actual[c]),
  standIn: ({ positive }) => (positive === undefined ? "balancedAccuracy" : "f1"),
});

export const f1 = labelMetric({
  name: "f1",
  summary: "The harmonic mean of precision and recall; the macro average with more than two classes.",
  ofTally: (tally) => positiveOrMacro(tally, (c) => (2 * tally.hits[c]) / (tally.actual[c] + tally.predicted[c])),
});

/** Gorodkin's (2004) form for any number of classes. */
export const mcc = labelMetric({
  name: "mcc",
  summary: "Matthews' correlation between true and predicted classes, which is 0 for a constant prediction.",
  bounds: [-1, 1],
  ofTally({ hits, actual, predicted }) {
    const rows = sum(actual);
    let covariance = 0;
    let actualVariance = 0;
    let predictedVariance = 0;
    for (let c = 0; c < hits.length; c++) {
      covariance += rows * hits[c] - actual[c] * predicted[c];
      actualVariance += actual[c] * (rows - actual[c]);
      predictedVariance += predicted[c] * (rows - predicted[c]);
    }
    return predictedVariance > 0 ? covariance / Math.sqrt(actualVariance * predictedVariance) : 0;
  },
});

export const tprTimesTnr = labelMetric({
  name: "tprTimesTnr",
  summary: "Recall times specificity; with more than two classes, its mean over each class against the rest.",
  ofTally({ hits, actual, predicted }) {
    const rows = sum(actual);
    return macroMean(actual, (c) => (hits[c] / actual[c]) * (1 - (predicted[c] - hits[c]) / (rows - actual[c])));
  },
});

export const accuracy = labelMetric({
  name: "accuracy",
  summary: "The share of rows predicted rightly, which mostly reflects the largest class.",
  needs: "rows",
  ofTally: ({ hits, actual }) => sum(hits) / sum(actual),
});
