import { emptyTally, type Tally } from "../metrics/tally.ts";

/** A metric of the predicted labels, to be maximised. */
export type Objective = (tally: Tally) => number;

/** What the objective gains from one more hit of each class, and from one more prediction of it. */
export interface Payoffs {
  hit: Float64Array;
  prediction: Float64Array;
}

const PRIOR_ROWS = 0.5;
const STEP_ROWS = 1e-3;

/**
 * A tally that already holds half a row of each class, half of it predicted rightly. Every metric is then defined and
 * has a slope, even where a class is absent or never found.
 */
export function smoothedTally(classCount: number, positive: number | undefined): Tally {
  const tally = emptyTally(classCount, positive);
  tally.actual.fill(PRIOR_ROWS);
  tally.predicted.fill(PRIOR_ROWS);
  tally.hits.fill(PRIOR_ROWS / 2);
  return tally;
}

/** Central differences, so that a metric needs to bring no derivative of its own. O(classes²). */
export function payoffsAt(objective: Objective, tally: Tally): Payoffs {
  const slopes = (counts: Float64Array): Float64Array =>
    counts.map((count, c) => {
      counts[c] = count + STEP_ROWS;
      const above = objective(tally);
      counts[c] = count - STEP_ROWS;
      const below = objective(tally);
      counts[c] = count;
      return (above - below) / (2 * STEP_ROWS);
    });
  return { hit: slopes(tally.hits), prediction: slopes(tally.predicted) };
}
