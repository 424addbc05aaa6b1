import { Problem } from "../../problem.ts";
import { sum } from "../arrays.ts";
import type { StepContext } from "../steps/step.ts";

/** Decides what happens when the rows are too few for a parameter: an inner fit adapts, and any other refuses. */
export type Leeway = Pick<StepContext, "inner" | "warn">;

/** For `plan`, which speaks of the caller's own training rows. */
export const NO_LEEWAY: Leeway = { inner: false, warn: () => {} };

export function rowsInWords(count: number): string {
  return count === 1 ? "1 row" : `${count} rows`;
}

/** The smallest class that has rows, the first of equals; −1 if there are no rows. */
export function smallestClass(counts: number[]): number {
  return counts.indexOf(Math.min(...counts.filter((count) => count > 0)));
}

/** A neighbour count, `k` or `m`, of the step of this kind. */
export interface NeighbourCount {
  kind: string;
  parameter: "k" | "m";
  value: number;
}

/** The neighbour count to use when a class can supply `most` neighbours. It is 0 only in an inner fit. */
export function fitToClass(
  { kind, parameter, value }: NeighbourCount,
  { name, count, most }: { name: string; count: number; most: number },
  leeway: Leeway,
): number {
  if (value <= most) return value;
  const cause = `Class "${name}" has ${rowsInWords(count)}, too few for ${kind} with ${parameter} = ${value}`;
  if (!leeway.inner) {
    const remedy = most > 0 ? `the largest usable ${parameter} is ${most}` : `no ${parameter} is usable, but ros works`;
    throw new Problem("CLASS_TOO_SMALL", `${cause}; ${remedy}.`);
  }
  leeway.warn(`${cause} in an inner fit, which ${most > 0 ? `uses ${parameter} = ${most}` : "copies that row"}.`);
  return most;
}

/** The neighbour count to use when neighbours come from every class. */
export function fitToRows({ kind, parameter, value }: NeighbourCount, counts: number[], leeway: Leeway): number {
  const total = sum(counts);
  const most = total - 1;
  if (value <= most) return value;
  const cause = `${kind} with ${parameter} = ${value} needs ${value + 1} rows and has ${total}`;
  if (!leeway.inner) throw new Problem("NOT_APPLICABLE", `${cause}; the largest usable ${parameter} is ${most}.`);
  leeway.warn(`${cause} in an inner fit, which uses ${parameter} = ${most}.`);
  return most;
}

export function presentClassCount(counts: number[]): number {
  return counts.filter((count) => count > 0).length;
}
