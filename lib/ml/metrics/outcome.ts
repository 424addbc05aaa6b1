import { countByClass } from "../arrays.ts";
import type { Calibration } from "../decisions/calibration.ts";
import type { Decision } from "../decisions/decision.ts";
import { decide } from "../decisions/predict.ts";
import type { Scored } from "../decisions/scored.ts";
import { type Forecasts, forecastsOf } from "./forecasts.ts";
import { type Ranking, rankingsOf } from "./rankings.ts";
import { type Tally, tallyOf } from "./tally.ts";

/** A model's results on test rows. Each part is worked out when a metric first asks for it, and then shared. */
export class Outcome {
  /** The test rows of each class. */
  readonly actual: number[];
  readonly positive: number | undefined;
  readonly #scored: Scored;
  readonly #calibration: Calibration;
  readonly #decision: Decision;
  #predicted?: Int32Array;
  #tally?: Tally;
  #forecasts?: Forecasts;
  #rankings?: Ranking[];

  constructor(scored: Scored, calibration: Calibration, decision: Decision) {
    const { scores, labels, classes } = scored;
    const classCount = classes.names.length;
    const sizes = [calibration.biases.length, decision.offsets.length];
    if (scores.length !== labels.length * classCount || sizes.some((size) => size !== classCount)) {
      throw new Error(
        `Scores, calibration and decision do not all fit ${labels.length} rows of ${classCount} classes.`,
      );
    }
    this.actual = countByClass(labels, classCount);
    this.positive = classes.positive;
    this.#scored = scored;
    this.#calibration = calibration;
    this.#decision = decision;
  }

  get predicted(): Int32Array {
    return (this.#predicted ??= decide(this.#scored.scores, this.#calibration, this.#decision));
  }

  get tally(): Tally {
    return (this.#tally ??= tallyOf(this.#scored.labels, this.predicted, this.actual.length, this.positive));
  }

  get forecasts(): Forecasts {
    return (this.#forecasts ??= forecastsOf(this.#scored, this.#calibration));
  }

  get rankings(): Ranking[] {
    return (this.#rankings ??= rankingsOf(this.#scored, this.#calibration, this.forecasts.normalisers));
  }
}
