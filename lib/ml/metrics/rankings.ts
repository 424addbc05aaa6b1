import { countByClass } from "../arrays.ts";
import type { Calibration } from "../decisions/calibration.ts";
import type { Scored } from "../decisions/scored.ts";
import { RowSoftmax } from "../decisions/softmax.ts";

/** How well one class's probability puts its own rows above the others. */
export interface Ranking {
  rocAuc: number;
  averagePrecision: number;
}

/** Where the rows of other classes fall among one class's own rows. */
interface Ladder {
  /** The keys of the class's own rows, ascending. */
  rungs: Float64Array;
  /** For each rung, the other rows for which it is the highest at or below their key, and those that equal it. */
  reached: Uint32Array;
  tied: Uint32Array;
}

/** Above this log-probability, a probability is within 1e-200 of 1. */
const NEARLY_CERTAIN = -1e-200;

/**
 * Each class against the rest, by class index; of two classes, only the positive one. Only a class's own rows are
 * sorted, and the others are placed among them by bisection: O(rows × classes × log(class size)) time, O(rows) memory.
 */
export function rankingsOf(scored: Scored, { slope, biases }: Calibration, normalisers: Float64Array): Ranking[] {
  const { scores, labels, classes } = scored;
  const softmax = new RowSoftmax(scores, slope, biases);
  // Log-probabilities keep their order long after probabilities round to 0 or 1. Where they too run out, the lead
  // over the best rival takes over, which is positive and so above them all.
  const keyOf = (row: number, c: number): number => {
    const key = softmax.logits[c] + normalisers[row];
    return key > NEARLY_CERTAIN ? -softmax.bestRival(c) : key;
  };
  const ladders = countByClass(labels, biases.length).map((count, c): Ladder => {
    const size = c === (classes.positive ?? c) ? count : 0;
    return { rungs: new Float64Array(size), reached: new Uint32Array(size), tied: new Uint32Array(size) };
  });

  const filled = new Int32Array(ladders.length);
  for (let row = 0; row < labels.length; row++) {
    const label = labels[row];
    if (ladders[label].rungs.length === 0) continue;
    softmax.read(row);
    ladders[label].rungs[filled[label]++] = keyOf(row, label);
  }
  for (const { rungs } of ladders) rungs.sort();

  for (let row = 0; row < labels.length; row++) {
    softmax.read(row);
    for (let c = 0; c < ladders.length; c++) {
      if (c !== labels[row] && filled[c] > 0) place(ladders[c], keyOf(row, c));
    }
  }
  return ladders.map((ladder) => rankingOf(ladder, labels.length - ladder.rungs.length));
}

function place({ rungs, reached, tied }: Ladder, key: number): void {
  if (key < rungs[0]) return;
  let rung = 0;
  // Arithmetic in place of a branch, which the processor could not predict.
  for (let span = rungs.length; span > 1; span -= span >>> 1) {
    rung += (span >>> 1) & -Number(rungs[rung + (span >>> 1)] <= key);
  }
  reached[rung]++;
  if (rungs[rung] === key) tied[rung]++;
}

/** Walks down the distinct keys, as a threshold would. */
function rankingOf({ rungs, reached, tied }: Ladder, negatives: number): Ranking {
  const positives = rungs.length;
  let falsePositives = 0;
  let pairsWon = 0;
  let precisions = 0;
  for (let high = positives - 1, low = high; high >= 0; high = --low) {
    while (low > 0 && rungs[low - 1] === rungs[high]) low--;
    const equals = high - low + 1;
    const truePositives = positives - low;
    falsePositives += reached[high];
    pairsWon += equals * (negatives - falsePositives + tied[high] / 2);
    precisions += (equals * truePositives) / (truePositives + falsePositives);
  }
  return { rocAuc: pairsWon / (positives * negatives), averagePrecision: precisions / positives };
}
