import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import type { Logger } from "pino";
import { Problem, receiveError } from "../../problem.ts";
import type { Config } from "../config.ts";
import type { FromChild, Host, TaskCall, ToChild } from "./protocol.ts";

/** A process that holds more than this after a task is ended, which is the one sure way to get memory back. */
const RETIRE_BYTES = 2 ** 30;
const IDLE_MS = 600_000;

export interface RunOptions {
  /** Aborting it kills the task's process. */
  signal: AbortSignal;
  /**
   * `next` goes ahead of the tasks that are waiting. `now` is for work that a caller is waiting on: rather than wait for
   * a long fit to end, one such task at a time runs over the budget.
   */
  priority?: "next" | "now";
}

type TaskOf<Module, Name extends keyof Module> = Module[Name] extends (args: infer Args, host: Host) => infer Result
  ? { args: Args; result: Awaited<Result> }
  : never;

export type RunTask<Module> = <Name extends keyof Module & string>(
  name: Name,
  args: TaskOf<Module, Name>["args"],
  options: RunOptions,
) => Promise<TaskOf<Module, Name>["result"]>;

/**
 * Child processes for numeric work, under one budget of threads. A task holds one thread, and may borrow those that
 * no other task is waiting for.
 */
export class ComputePool {
  #spareThreads: number;
  readonly #memoryBytes: number;
  readonly #log: Logger;
  /** Highest rank first. A task starts once there are more spare threads than its floor. */
  readonly #waiting: { start: () => void; rank: number; floor: number }[] = [];
  readonly #children = new Set<ChildProcess>();
  readonly #idle = new Map<ChildProcess, NodeJS.Timeout>();

  constructor({ threads, memoryBytes }: Pick<Config, "threads" | "memoryBytes">, log: Logger) {
    this.#log = log;
    this.#spareThreads = threads;
    this.#memoryBytes = memoryBytes;
  }

  /** Runs the functions that a module exports. Only the compute processes load it. */
  tasks<Module>(moduleUrl: URL): RunTask<Module> {
    return async (name, args, { signal, priority }) => {
      await this.#takeThread(signal, priority);
      const startedMs = performance.now();
      try {
        signal.throwIfAborted();
        return (await this.#call(this.#takeChild(), { moduleUrl: moduleUrl.href, name, args }, signal)) as never;
      } finally {
        this.#giveBack(1);
        this.#log.debug({ task: name, elapsedMs: Math.round(performance.now() - startedMs) }, "computed");
      }
    };
  }

  async close(): Promise<void> {
    const killed = [...this.#children].filter((child) => child.kill("SIGKILL"));
    await Promise.all(killed.map((child) => once(child, "exit")));
  }

  async #takeThread(signal: AbortSignal, priority: RunOptions["priority"]): Promise<void> {
    signal.throwIfAborted();
    const rank = [undefined, "next", "now"].indexOf(priority);
    const floor = priority === "now" ? -1 : 0;
    if (this.#spareThreads > floor) {
      this.#spareThreads--;
      return;
    }
    await new Promise<void>((resolve, reject) => {
      const leave = (): void => {
        this.#waiting.splice(this.#waiting.indexOf(waiter), 1);
        reject(signal.reason as Error);
      };
      const start = (): void => {
        signal.removeEventListener("abort", leave);
        resolve();
      };
      const waiter = { start, rank, floor };
      signal.addEventListener("abort", leave, { once: true });
      const place = this.#waiting.findLastIndex((other) => other.rank >= rank) + 1;
      this.#waiting.splice(place, 0, waiter);
    });
  }

  #giveBack(count: number): void {
    this.#spareThreads += count;
    while (this.#waiting.length > 0 && this.#spareThreads > this.#waiting[0].floor) {
      this.#spareThreads--;
      this.#waiting.shift()!.start();
    }
  }

  /** The process that was used last has the most code loaded and compiled. */
  #takeChild(): ChildProcess {
    const idle = [...this.#idle.keys()].at(-1);
    if (idle) return this.#wake(idle);
    const child = fork(new URL("child.js", import.meta.url), {
      execArgv: [`--max-old-space-size=${Math.max(256, Math.floor(this.#memoryBytes / 2 ** 20))}`],
      serialization: "advanced",
      stdio: ["ignore", 2, 2, "ipc"],
    });
    this.#children.add(child);
    // A message to a process that has just died fails; its exit says what happened.
    child.on("error", () => {});
    return child.once("close", () => this.#children.delete(this.#wake(child)));
  }

  #wake(child: ChildProcess): ChildProcess {
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
    return child;
  }

  #rest(child: ChildProcess, residentBytes: number): void {
    const retire = (): void => void this.#wake(child).kill("SIGKILL");
    if (residentBytes > Math.min(RETIRE_BYTES, this.#memoryBytes / 4)) retire();
    else this.#idle.set(child, setTimeout(retire, IDLE_MS).unref());
  }

  #call(child: ChildProcess, call: TaskCall, signal: AbortSignal): Promise<unknown> {
    return new Promise((resolve, reject) => {
      let lent = 0;
      const send = (message: ToChild): void => void child.send(message);
      const kill = (): void => void child.kill("SIGKILL");
      const finish = (): void => {
        child.off("message", onMessage).off("close", onClose);
        signal.removeEventListener("abort", kill);
        this.#giveBack(lent);
      };
      const onClose = (code: number | null, killedBy: string | null): void => {
        finish();
        const cause = `The compute process ended (${killedBy ?? `code ${code}`}), most likely for lack of memory.`;
        reject(signal.aborted ? (signal.reason as Error) : new Problem("CRASHED", cause));
      };
      const onMessage = (message: FromChild): void => {
        if (message.type === "borrow") {
          const count = Math.min(message.most, Math.max(0, this.#spareThreads));
          this.#spareThreads -= count;
          lent += count;
          send({ type: "lent", count });
        } else if (message.type === "giveBack") {
          lent -= message.count;
          this.#giveBack(message.count);
        } else if (!signal.aborted) {
          this.#rest(child, message.residentBytes);
          finish();
          if (message.error) reject(receiveError(message.error));
          else resolve(message.value);
        }
      };
      child.on("message", onMessage).on("close", onClose);
      signal.addEventListener("abort", kill);
      send({ type: "call", call });
    });
  }
}
