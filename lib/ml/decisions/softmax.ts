import { Problem } from "../../problem.ts";

/** The softmax of slope × scores + shifts, one row at a time, in buffers that the next row overwrites. */
export class RowSoftmax {
  /** Relative to the row's largest, which is 0. */
  readonly logits: Float64Array;
  readonly probabilities: Float64Array;
  readonly #scores: Float32Array;
  readonly #slope: number;
  readonly #shifts: Float64Array;
  #top = 0;

  constructor(scores: Float32Array, slope: number, shifts: ArrayLike<number>) {
    this.#scores = scores;
    this.#slope = slope;
    this.#shifts = Float64Array.from(shifts);
    this.logits = new Float64Array(shifts.length);
    this.probabilities = new Float64Array(shifts.length);
  }

  /** Fills `logits`, and returns the class of the largest, or the lowest class among equals. */
  read(row: number): number {
    const { logits } = this;
    const scores = this.#scores;
    const shifts = this.#shifts;
    const slope = this.#slope;
    const offset = row * logits.length;
    // Differences come first, so that rows with the same gaps between their scores tie exactly.
    let highest = scores[offset];
    for (let c = 1; c < logits.length; c++) highest = Math.max(highest, scores[offset + c]);
    if (!Number.isFinite(highest)) {
      throw new Problem(
        "DIVERGED",
        `The model gave a score of ${highest}. Lower its learning rate or scale its inputs.`,
      );
    }
    let top = 0;
    let largest = -Infinity;
    for (let c = 0; c < logits.length; c++) {
      const logit = slope * (scores[offset + c] - highest) + shifts[c];
      logits[c] = logit;
      if (logit > largest) {
        largest = logit;
        top = c;
      }
    }
    for (let c = 0; c < logits.length; c++) logits[c] -= largest;
    this.#top = top;
    return top;
  }

  /** Fills `probabilities` for the row last read, and returns what turns its logits into log-probabilities. */
  normalise(): number {
    const { logits, probabilities } = this;
    const top = this.#top;
    let rest = 0;
    for (let c = 0; c < logits.length; c++) if (c !== top) rest += probabilities[c] = Math.exp(logits[c]);
    probabilities[top] = 1;
    const scale = 1 / (1 + rest);
    for (let c = 0; c < logits.length; c++) probabilities[c] *= scale;
    return -Math.log1p(rest);
  }

  /** The largest logit of the row last read, apart from that of one class. */
  bestRival(label: number): number {
    const { logits } = this;
    let best = -Infinity;
    for (let c = 0; c < logits.length; c++) if (c !== label && logits[c] > best) best = logits[c];
    return best;
  }
}
