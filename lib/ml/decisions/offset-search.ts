import type { Tally } from "../metrics/tally.ts";
import type { BayesRule } from "./bayes-rule.ts";
import type { Calibration } from "./calibration.ts";
import { type Objective, type Payoffs, payoffsAt, smoothedTally } from "./objective.ts";
import type { Sample } from "./sample.ts";

const MAX_ROUNDS = 4;
/** A move must gain this many standard errors. */
const EVIDENCE = 2;
/** The moves tried each way, in log-odds: 0.02 to about 125, each a quarter longer than the last. */
const SHORTEST_MOVE = 0.02;
const GROWTH = 1.25;
const MOVES = 40;

/** The rows whose prediction changes first at one move. */
interface Flips {
  /** Changes to the tally, by class. */
  hits: Float64Array;
  predicted: Float64Array;
  /** The variance of the gain, by the labels seen and by the calibrated probabilities. */
  seenVariance: number;
  expectedVariance: number;
}

/**
 * Corrects the Bayes rule where the labels contradict it, one class's offset at a time. A move must gain more than
 * `EVIDENCE` standard errors, taken over the rows that it flips. Labels alone would hide the risk of a move that
 * happens to flip no rare row, so the variance is at least what the probabilities expect. A round costs
 * O(rows × classes), plus O(classes²) for each move made.
 */
export class OffsetSearch {
  readonly #sample: Sample;
  readonly #calibration: Calibration;
  readonly #objective: Objective;
  readonly #probabilities: Float32Array;
  readonly #offsets: number[];
  /** The predicted class and the runner-up of each row. */
  readonly #first: Int32Array;
  readonly #second: Int32Array;
  readonly #tally: Tally;

  constructor(sample: Sample, calibration: Calibration, objective: Objective, start: BayesRule) {
    const { labels, weights } = sample;
    this.#sample = sample;
    this.#calibration = calibration;
    this.#objective = objective;
    this.#probabilities = start.probabilities;
    this.#offsets = [...start.offsets];
    this.#first = new Int32Array(labels.length);
    this.#second = new Int32Array(labels.length);
    this.#tally = smoothedTally(start.offsets.length, sample.classes.positive);
    for (let row = 0; row < labels.length; row++) {
      this.#tally.actual[labels[row]] += weights[row];
      this.#rank(row);
      this.#count(row, 1);
    }
  }

  run(): number[] {
    const classCount = this.#offsets.length;
    let payoffs = payoffsAt(this.#objective, this.#tally);
    for (let round = 0, moved = true; moved && round < MAX_ROUNDS; round++) {
      moved = false;
      // Two classes have a single threshold between them.
      for (let c = classCount === 2 ? 1 : 0; c < classCount; c++) {
        const move = this.#bestMove(c, payoffs);
        if (move === 0) continue;
        this.#move(c, move);
        payoffs = payoffsAt(this.#objective, this.#tally);
        moved = true;
      }
    }
    return this.#offsets;
  }

  #logit(row: number, c: number): number {
    const { slope, biases } = this.#calibration;
    return slope * this.#sample.scores[row * biases.length + c] + (biases[c] + this.#offsets[c]);
  }

  #rank(row: number): void {
    let first = 0;
    let second = -1;
    let firstLogit = this.#logit(row, 0);
    let secondLogit = -Infinity;
    for (let c = 1; c < this.#offsets.length; c++) {
      const logit = this.#logit(row, c);
      if (logit > firstLogit) {
        second = first;
        secondLogit = firstLogit;
        first = c;
        firstLogit = logit;
      } else if (logit > secondLogit || second < 0) {
        second = c;
        secondLogit = logit;
      }
    }
    this.#first[row] = first;
    this.#second[row] = second;
  }

  #count(row: number, sign: number): void {
    const predicted = this.#first[row];
    const weight = sign * this.#sample.weights[row];
    this.#tally.predicted[predicted] += weight;
    if (predicted === this.#sample.labels[row]) this.#tally.hits[predicted] += weight;
  }

  #move(c: number, move: number): void {
    this.#offsets[c] += move;
    for (let row = 0; row < this.#first.length; row++) {
      // Only rows that had the class among their top two, or have it there now, can change.
      if (this.#logit(row, c) < this.#logit(row, this.#second[row]) && this.#first[row] !== c) continue;
      this.#count(row, -1);
      this.#rank(row);
      this.#count(row, 1);
    }
  }

  /** The change to one offset with the largest significant gain, or 0 if none has any. */
  #bestMove(c: number, payoffs: Payoffs): number {
    const current = this.#objective(this.#tally);
    let best = { move: 0, gain: 0 };
    this.#flipsOf(c, payoffs).forEach((flipsByMove, side) => {
      const tally = { ...this.#tally, hits: this.#tally.hits.slice(), predicted: this.#tally.predicted.slice() };
      let seenVariance = 0;
      let expectedVariance = 0;
      flipsByMove.forEach((flips, index) => {
        if (flips === undefined) return;
        for (let k = 0; k < tally.hits.length; k++) {
          tally.hits[k] += flips.hits[k];
          tally.predicted[k] += flips.predicted[k];
        }
        seenVariance += flips.seenVariance;
        expectedVariance += flips.expectedVariance;
        const error = Math.sqrt(Math.max(seenVariance, expectedVariance));
        const gain = this.#objective(tally) - current;
        if (gain <= best.gain || gain <= EVIDENCE * error) return;
        best = { move: (side === 0 ? 1 : -1) * SHORTEST_MOVE * GROWTH ** index, gain };
      });
    });
    return best.move;
  }

  /** What raising, and what lowering, a class's offset would flip, by the shortest move that does it. */
  #flipsOf(c: number, { hit, prediction }: Payoffs): (Flips | undefined)[][] {
    const { labels, weights } = this.#sample;
    const classCount = this.#offsets.length;
    const sides = [0, 1].map(() => Array.from<Flips | undefined>({ length: MOVES }));
    for (let row = 0; row < labels.length; row++) {
      const from = this.#first[row];
      const to = from === c ? this.#second[row] : c;
      const margin = this.#logit(row, from) - this.#logit(row, to);
      const index = margin < SHORTEST_MOVE ? 0 : Math.floor(Math.log(margin / SHORTEST_MOVE) / Math.log(GROWTH)) + 1;
      if (index >= MOVES) continue;
      const flips = (sides[from === c ? 1 : 0][index] ??= noFlips(classCount));
      const weight = weights[row];
      const label = labels[row];
      flips.predicted[from] -= weight;
      flips.predicted[to] += weight;
      if (label === from) flips.hits[from] -= weight;
      if (label === to) flips.hits[to] += weight;

      const neither = weight * (prediction[to] - prediction[from]);
      const won = neither + weight * hit[to];
      const lost = neither - weight * hit[from];
      const winning = this.#probabilities[row * classCount + to];
      const losing = this.#probabilities[row * classCount + from];
      flips.seenVariance += (label === to ? won : label === from ? lost : neither) ** 2;
      flips.expectedVariance += winning * won ** 2 + losing * lost ** 2 + (1 - winning - losing) * neither ** 2;
    }
    return sides;
  }
}

function noFlips(classCount: number): Flips {
  const [hits, predicted] = [new Float64Array(classCount), new Float64Array(classCount)];
  return { hits, predicted, seenVariance: 0, expectedVariance: 0 };
}
