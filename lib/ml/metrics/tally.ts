/** The diagonal and margins of a confusion matrix, by class. Counts may be weighted or expected. */
export interface Tally {
  hits: Float64Array;
  actual: Float64Array;
  predicted: Float64Array;
  /** The positive class of a two-class task. */
  positive: number | undefined;
}

export function emptyTally(classCount: number, positive: number | undefined): Tally {
  const zeros = (): Float64Array => new Float64Array(classCount);
  return { hits: zeros(), actual: zeros(), predicted: zeros(), positive };
}

export function tallyOf(labels: Int32Array, predicted: Int32Array, classCount: number, positive?: number): Tally {
  const tally = emptyTally(classCount, positive);
  for (let row = 0; row < labels.length; row++) {
    tally.actual[labels[row]]++;
    tally.predicted[predicted[row]]++;
    if (labels[row] === predicted[row]) tally.hits[labels[row]]++;
  }
  return tally;
}

/** The unweighted mean over the classes that have rows. */
export function macroMean(counts: ArrayLike<number>, valueOf: (c: number) => number): number {
  let total = 0;
  let present = 0;
  for (let c = 0; c < counts.length; c++) {
    if (counts[c] === 0) continue;
    total += valueOf(c);
    present++;
  }
  return total / present;
}

/** The value of the positive class, or the macro mean in a task that has none. */
export function positiveOrMacro(
  { actual, positive }: { actual: ArrayLike<number>; positive: number | undefined },
  valueOf: (c: number) => number,
): number {
  return positive === undefined ? macroMean(actual, valueOf) : valueOf(positive);
}
