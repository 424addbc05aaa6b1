import { addAbortListener, setMaxListeners } from "node:events";
import { fromPrisma, type Job, PgBoss } from "pg-boss";
import type { Logger } from "pino";
import { messageOf, Problem } from "../problem.ts";
import type { Transaction } from "./database/client.ts";

const queueNames = ["ingest", "resample", "trials-cpu", "conclude"] as const;
export type QueueName = (typeof queueNames)[number];

export interface Work {
  /** The row that the job works on. */
  id: string;
  /** The resource that the row belongs to. Stopping it stops the job. */
  owner: string;
}

export interface Handler {
  concurrency: number;
  /** Must be safe to repeat. A `Problem` is final; after any other error, or a lost worker, it is run again. */
  run(work: Work, signal: AbortSignal): Promise<void>;
  fail(work: Work, problem: Problem): Promise<void>;
}

const RETRIES = 3;
const DAY_SECONDS = 86_400;
const deadLetters = (name: QueueName): string => `${name}-dead`;

export async function startBoss(url: string, log: Logger): Promise<PgBoss> {
  const boss = new PgBoss({
    connectionString: url,
    useListenNotify: true,
    schedule: false,
    superviseIntervalSeconds: 2,
    monitorIntervalSeconds: 2,
  });
  boss.on("error", (error) => log.error({ err: error }, "the queue reported an error"));
  await boss.start();
  for (const name of queueNames) {
    await boss.createQueue(deadLetters(name), { retryLimit: 100, retryDelay: 5 });
    await boss.createQueue(name, {
      notify: true,
      // The heartbeat finds lost workers, so a job may run, and wait, for as long as it takes.
      heartbeatSeconds: 10,
      expireInSeconds: 7 * DAY_SECONDS,
      retentionSeconds: 365 * DAY_SECONDS,
      deleteAfterSeconds: DAY_SECONDS,
      retryLimit: RETRIES,
      retryDelay: 1,
      deadLetter: deadLetters(name),
    });
  }
  return boss;
}

/** Durable work, carried by pg-boss. */
export class Queue {
  readonly #boss: PgBoss;
  readonly #log: Logger;
  readonly #closing = new AbortController();

  constructor(boss: PgBoss, log: Logger) {
    this.#boss = boss;
    this.#log = log;
    setMaxListeners(0, this.#closing.signal);
  }

  /** Jobs are taken by their place in their own list, so a long list does not hold up a short one sent after it. */
  async send(tx: Transaction, name: QueueName, works: Work[]): Promise<void> {
    const jobs = works.map((data, place) => ({ data, priority: -place }));
    await this.#boss.insert(name, jobs, { db: fromPrisma(tx) });
  }

  /** Drops an owner's waiting jobs, which would otherwise be taken one by one only to be passed over. */
  async withdraw(name: QueueName, owner: string): Promise<void> {
    const jobs = await this.#boss.findJobs(name, { data: { owner }, queued: true });
    if (jobs.length > 0)
      await this.#boss.deleteJob(
        name,
        jobs.map(({ id }) => id),
      );
  }

  async work(name: QueueName, handler: Handler): Promise<void> {
    const polling = { pollingIntervalSeconds: 1, notifyPollingIntervalSeconds: 2 };
    for (let slot = 0; slot < handler.concurrency; slot++) {
      const worker: string = await this.#boss.work<Work>(name, polling, async ([job]) => {
        // Without this, a worker sleeps for its polling interval after each job, though more are waiting.
        await this.#attempt(name, job, handler).finally(() => this.#boss.notifyWorker(worker));
      });
    }
    await this.#boss.work<Work>(deadLetters(name), ([job]) =>
      handler.fail(job.data, new Problem("CRASHED", `The service was lost ${RETRIES + 1} times during this work.`)),
    );
  }

  /** Interrupts running jobs and puts them back, at no cost to their retries. */
  async close(): Promise<void> {
    const stopped = Promise.all(queueNames.map((name) => this.#boss.offWork(name, { wait: true })));
    this.#closing.abort();
    await stopped;
  }

  async #attempt(name: QueueName, job: Job<Work>, handler: Handler): Promise<void> {
    const interrupted = new AbortController();
    const interrupt = (): void => interrupted.abort();
    const subscriptions = [job.signal, this.#closing.signal].map((signal) => addAbortListener(signal, interrupt));
    try {
      await handler.run(job.data, interrupted.signal);
    } catch (error) {
      if (this.#closing.signal.aborted) {
        await this.#boss.send(name, job.data);
        return;
      }
      if (error instanceof Problem && error.reason !== "CRASHED") return await handler.fail(job.data, error);
      this.#log.error({ err: error, queue: name, ...job.data, retries: job.retryCount }, "a job failed");
      if (job.retryCount < RETRIES) throw error;
      await handler.fail(job.data, error instanceof Problem ? error : new Problem("INTERNAL", messageOf(error)));
    } finally {
      for (const subscription of subscriptions) subscription[Symbol.dispose]();
    }
  }
}
