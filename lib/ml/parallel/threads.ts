import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { receiveError, type SentError } from "../../problem.ts";

/** Which of the threads of one run this is. Seat 0 is the calling thread. */
export interface Seat {
  index: number;
  count: number;
}

/** A function that its module exports under its own name, so that other threads can find it. */
export interface ThreadTask<Args> {
  moduleUrl: string;
  work: (args: Args, seat: Seat) => void | Promise<void>;
}

/** Lends threads beyond the calling one. `borrow` answers at once with those that are spare, which may be none. */
export interface ThreadLender {
  borrow(most: number): Promise<number>;
  giveBack(count: number): void;
}

export interface ThreadCall {
  moduleUrl: string;
  name: string;
  args: unknown;
  seat: Seat;
}

/** Splits one job over the threads that are spare. Results must not depend on how many those are. */
export class Threads {
  readonly #lender: ThreadLender;
  readonly #workers: Worker[] = [];

  constructor(lender: ThreadLender) {
    this.#lender = lender;
  }

  static fixed(count: number): Threads {
    return new Threads({ borrow: (most) => Promise.resolve(Math.min(most, count - 1)), giveBack: () => {} });
  }

  /**
   * Calls the task on this thread and on up to `most` − 1 others, all at once, with the same arguments. Results go
   * through shared arrays. Workers stay alive between runs, and a seat is always the same worker. One run at a time.
   */
  async run<Args>({ moduleUrl, work }: ThreadTask<Args>, args: Args, most: number): Promise<void> {
    const borrowed = most > 1 ? await this.#lender.borrow(most - 1) : 0;
    const count = borrowed + 1;
    const runs = Array.from({ length: borrowed }, (_, i) =>
      this.#runOnWorker({ moduleUrl, name: work.name, args, seat: { index: i + 1, count } }),
    );
    runs.push((async () => work(args, { index: 0, count }))());
    const outcomes = await Promise.allSettled(runs);
    if (borrowed > 0) this.#lender.giveBack(borrowed);
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  }

  async #runOnWorker(call: ThreadCall): Promise<void> {
    const worker = (this.#workers[call.seat.index - 1] ??= new Worker(new URL("worker.js", import.meta.url)));
    worker.ref();
    worker.postMessage(call);
    const [error] = (await once(worker, "message").finally(() => worker.unref())) as [SentError | null];
    if (error) throw receiveError(error);
  }
}
