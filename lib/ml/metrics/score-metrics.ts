import { defineMetric } from "./metric.ts";
import { positiveOrMacro } from "./tally.ts";

/** Probabilities count as at least 2⁻⁵², as in scikit-learn, so that one sure mistake does not make a mean infinite. */
const MAX_LOG_LOSS = -Math.log(Number.EPSILON);

export const rocAuc = defineMetric({
  name: "rocAuc",
  summary: "The chance that a positive outranks a negative; with more than two classes, the one-vs-rest macro average.",
  higherIsBetter: true,
  bounds: [0, 1],
  needs: "twoClasses",
  measure: (outcome) => positiveOrMacro(outcome, (c) => outcome.rankings[c].rocAuc),
  standIn: () => "gMean",
});

export const averagePrecision = defineMetric({
  name: "averagePrecision",
  summary: "The mean precision at each positive's rank; with more than two classes, the one-vs-rest macro average.",
  higherIsBetter: true,
  bounds: [0, 1],
  needs: "twoClasses",
  measure: (outcome) => positiveOrMacro(outcome, (c) => outcome.rankings[c].averagePrecision),
  standIn: () => "f1",
});

export const brier = defineMetric({
  name: "brier",
  summary: "The mean squared error of the positive class's probability; with more than two classes, summed over all.",
  higherIsBetter: false,
  bounds: [0, 2],
  needs: "rows",
  measure: ({ actual, forecasts }) => forecasts.meanSquaredError / (actual.length === 2 ? 2 : 1),
  standIn: () => "gMean",
});

export const logLoss = defineMetric({
  name: "logLoss",
  summary: "The mean negative natural logarithm of the true class's probability.",
  higherIsBetter: false,
  bounds: [0, MAX_LOG_LOSS],
  needs: "rows",
  measure: ({ forecasts: { logLikelihoods } }) =>
    logLikelihoods.reduce((total, value) => total + Math.min(-value, MAX_LOG_LOSS), 0) / logLikelihoods.length,
  standIn: () => "gMean",
});
