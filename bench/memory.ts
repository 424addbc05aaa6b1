import { execFileSync } from "node:child_process";
import { sum } from "../lib/ml/arrays.ts";

const SAMPLE_MS = 250;

/** The most memory that this process, which hosts the services, and its compute processes hold together during `work`. */
export async function withPeakMemory<T>(work: () => Promise<T>): Promise<[peakBytes: number, result: T]> {
  let peakBytes = 0;
  const timer = setInterval(() => {
    const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
    const own = lines
      .map((line) => line.trim().split(/\s+/).map(Number))
      .filter(([pid, parent]) => [pid, parent].includes(process.pid));
    peakBytes = Math.max(peakBytes, 1024 * sum(own.map(([, , kibibytes]) => kibibytes)));
  }, SAMPLE_MS);
  const result = await work().finally(() => clearInterval(timer));
  return [peakBytes, result];
}
