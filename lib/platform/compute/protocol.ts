import type { Threads } from "../../ml/parallel/threads.ts";
import type { SentError } from "../../problem.ts";

/** What a compute task gets from the process that runs it. */
export interface Host {
  threads: Threads;
  /** Lends all spare threads to a library that runs its own. `count` includes the calling thread. */
  withSpareThreads<T>(work: (count: number) => Promise<T>): Promise<T>;
}

export interface TaskCall {
  moduleUrl: string;
  name: string;
  args: unknown;
}

export type ToChild = { type: "call"; call: TaskCall } | { type: "lent"; count: number };

export type FromChild =
  | { type: "borrow"; most: number }
  | { type: "giveBack"; count: number }
  | { type: "done"; value?: unknown; error?: SentError; residentBytes: number };
