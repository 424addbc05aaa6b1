import type { Logger } from "pino";

/** What has been started, to be stopped in the reverse order. One failure does not keep the rest running. */
export class Teardown {
  readonly #steps: (() => unknown)[] = [];
  readonly #log: Logger;

  constructor(log: Logger) {
    this.#log = log;
  }

  add(step: () => unknown): void {
    this.#steps.push(step);
  }

  async run(): Promise<void> {
    for (let step = this.#steps.pop(); step; step = this.#steps.pop()) {
      try {
        await step();
      } catch (error) {
        this.#log.error({ err: error }, "a part did not stop cleanly");
      }
    }
  }
}
