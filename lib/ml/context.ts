import type { Threads } from "./parallel/threads.ts";

/** What a step or learner gets besides its rows and parameters. */
export interface Context {
  /** The only source of randomness, already particular to this step or fit. */
  seed: number;
  threads: Threads;
  /** Tells the caller of a fallback or a surprise, in one sentence. */
  warn(message: string): void;
}
