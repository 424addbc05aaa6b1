import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Client } from "../cli/client.ts";
import type { Python } from "./python.ts";

/** A function of `bench/peers/inputs.py`, and its arguments. With `data`, it needs the public datasets. */
export interface Input {
  maker: string;
  data?: true;
  [argument: string]: unknown;
}

export interface Bench {
  client: Client;
  url: string;
  python: Python;
  /** The path of the case's input. */
  file: string;
  /** A path that a case may write to. */
  output: string;
}

export interface Measurement {
  seconds: number;
  peer?: { name: string; seconds: number };
  note: string;
}

export interface Case {
  /** What `npm run bench -- GROUP` selects. */
  group: string;
  work: string;
  input: Input;
  measure(bench: Bench): Promise<Measurement>;
}

/** Both sides get the best of up to this many runs; none starts once the budget is spent. */
export const repetition = { runs: 3, budget_seconds: 10 };

export async function timed<T>(work: () => Promise<T>): Promise<[seconds: number, result: T]> {
  const startedMs = performance.now();
  const result = await work();
  return [(performance.now() - startedMs) / 1000, result];
}

/** `run` gives its own time, so that it can prepare and clean up off the clock. */
export async function bestOf(run: () => Promise<number>): Promise<number> {
  const times: number[] = [];
  let spentSeconds = 0;
  while (times.length < repetition.runs && spentSeconds < repetition.budget_seconds) {
    times.push(await run());
    spentSeconds += times.at(-1)!;
  }
  return Math.min(...times);
}

/** Runs `work` on a new upload, of which nothing is cached, and deletes it and all else that was made. */
export async function withColdDataset<T>({ client, file }: Bench, work: (id: string) => Promise<T>): Promise<T> {
  const result = await work((await client.upload({ file })).id);
  await deleteAll(client);
  return result;
}

export async function deleteAll(client: Client): Promise<void> {
  for (const collection of ["experiments", "resamples", "datasets"]) {
    const list = await client.get<Record<string, { id: string }[]>>(`/${collection}`);
    for (const { id } of list[collection]) await client.request("DELETE", `/${collection}/${id}`);
  }
}

/** Large files go through curl, so that the client's own cost does not fall on the gateway's event loop. */
export async function curl(...args: string[]): Promise<string> {
  return (await promisify(execFile)("curl", ["--silent", "--show-error", "--fail", "--noproxy", "*", ...args])).stdout;
}
