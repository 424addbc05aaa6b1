import { sharedInts } from "../arrays.ts";

/** Threads on cores of their own arrive within this time of each other, and waking a sleeper takes about as long. */
const SPIN_MS = 0.1;
const NAP_MS = 1000;
/** A thread that is silent for this many naps has died. */
const MOST_NAPS = 300;

const ARRIVALS = 0;
const SLEEPERS = 1;
const BROKEN = 2;

export function createBarrierCells(): Int32Array {
  return sharedInts(3);
}

/** One thread's side of a meeting point. Arriving and waiting are apart, so that other work fits between them. */
export class Barrier {
  readonly #cells: Int32Array;
  readonly #threadCount: number;
  #arrivalsDue = 0;
  /** Time spent asleep, which is large when the threads do not each have a core. */
  sleptMs = 0;

  constructor(cells: Int32Array, threadCount: number) {
    this.#cells = cells;
    this.#threadCount = threadCount;
  }

  arrive(): void {
    this.#arrivalsDue += this.#threadCount;
    const isLast = Atomics.add(this.#cells, ARRIVALS, 1) + 1 === this.#arrivalsDue;
    if (isLast && Atomics.load(this.#cells, SLEEPERS) > 0) Atomics.notify(this.#cells, ARRIVALS);
  }

  /** Returns once all have arrived, or false if one of them has left. */
  wait(): boolean {
    const cells = this.#cells;
    const spinUntilMs = performance.now() + SPIN_MS;
    while (Atomics.load(cells, ARRIVALS) < this.#arrivalsDue) if (performance.now() > spinUntilMs) this.#sleep();
    return Atomics.load(cells, BROKEN) === 0;
  }

  /** Called by a thread that has failed, so that no other waits for it. */
  leave(): void {
    Atomics.store(this.#cells, BROKEN, 1);
    Atomics.add(this.#cells, ARRIVALS, this.#threadCount);
    Atomics.notify(this.#cells, ARRIVALS);
  }

  #sleep(): void {
    const cells = this.#cells;
    const startMs = performance.now();
    Atomics.add(cells, SLEEPERS, 1);
    for (let naps = 0; ; naps++) {
      const arrivals = Atomics.load(cells, ARRIVALS);
      if (arrivals >= this.#arrivalsDue) break;
      if (naps === MOST_NAPS) throw new Error("A training thread stopped answering.");
      Atomics.wait(cells, ARRIVALS, arrivals, NAP_MS);
    }
    Atomics.sub(cells, SLEEPERS, 1);
    this.sleptMs += performance.now() - startMs;
  }
}
