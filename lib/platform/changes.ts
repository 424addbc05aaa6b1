import { EventEmitter } from "node:events";
import type { PgBoss } from "pg-boss";
import type { Transaction } from "./database/client.ts";

const CHANNEL = "ballast_changes";
const RECONNECTED = Symbol("reconnected");

/** Hints, across replicas, that a resource has changed. They carry no state: a listener reads the database. */
export class Changes {
  readonly #events = new EventEmitter().setMaxListeners(0);

  /** Listens over a connection that pg-boss keeps alive, until the returned function is called. */
  async listen(boss: PgBoss): Promise<() => Promise<void>> {
    const handle = await boss.getDb().listen!(
      CHANNEL,
      (topic) => this.#events.emit(topic),
      () => this.#events.emit(RECONNECTED),
    );
    return () => handle.close();
  }

  /** Inside a transaction, the hint goes out when it commits. */
  async announce(tx: Transaction, id: string): Promise<void> {
    await tx.$executeRaw`SELECT pg_notify(${CHANNEL}, ${id})`;
  }

  /** Says that the resource was cancelled or deleted, so that work on it should stop. */
  async announceStop(tx: Transaction, id: string): Promise<void> {
    await tx.$executeRaw`SELECT pg_notify(${CHANNEL}, ${id}), pg_notify(${CHANNEL}, ${`stop ${id}`})`;
  }

  /** Yields at once, and again after each change (several may come as one), until the signal aborts. */
  async *watch(id: string, signal: AbortSignal): AsyncGenerator<void> {
    let wake = (): void => {};
    const onChange = (): void => wake();
    this.#events.on(id, onChange).on(RECONNECTED, onChange);
    signal.addEventListener("abort", onChange);
    try {
      do {
        const changed = new Promise<void>((resolve) => (wake = resolve));
        yield;
        if (!signal.aborted) await changed;
      } while (!signal.aborted);
    } finally {
      this.#events.off(id, onChange).off(RECONNECTED, onChange);
      signal.removeEventListener("abort", onChange);
    }
  }

  /** Runs work for a resource, and ends it quietly if the resource is stopped meanwhile. */
  async unlessStopped(id: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const stopped = new AbortController();
    const stop = (): void => stopped.abort();
    this.#events.on(`stop ${id}`, stop);
    try {
      await work(AbortSignal.any([signal, stopped.signal]));
    } catch (error) {
      if (!stopped.signal.aborted) throw error;
    } finally {
      this.#events.off(`stop ${id}`, stop);
    }
  }
}
