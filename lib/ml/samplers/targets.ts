import { Problem } from "../../problem.ts";
import { sum } from "../arrays.ts";
import type { Classes } from "../table/table.ts";
import { type Leeway, rowsInWords, smallestClass } from "./class-sizes.ts";
import type { Target } from "./parameters.ts";

/** Row ids are 32-bit integers, which the rows of the table and of other steps also draw on. */
const MAX_ROWS = 2 ** 30;

/** Lets 1.15 × 100 count as 115, although the floating-point product falls just short. */
const ROUNDING_SLACK = 1 + 1e-12;

export interface Resizing {
  kind: string;
  /** Whether the step adds rows or removes them. None does both. */
  grows: boolean;
  counts: number[];
  classes: Classes;
  leeway: Leeway;
}

/** The count of each class after the step. A class without rows stays so. */
export function resolveTarget(target: Target, resizing: Resizing): number[] {
  const resolved = resolve(target, resizing);
  const total = sum(resolved);
  if (total > MAX_ROWS) {
    const detail = `The target of ${resizing.kind} makes ${total} rows; one resample holds at most ${MAX_ROWS}.`;
    throw new Problem("LIMIT_EXCEEDED", detail);
  }
  return resolved;
}

function resolve(target: Target, resizing: Resizing): number[] {
  switch (target.kind) {
    case "balanced":
      return capped(1, resizing);
    case "cap":
      return capped(target.times, resizing);
    case "ratio":
      return inRatio(target, resizing);
    case "counts":
      return asCounted(target.counts, resizing);
  }
}

function capped(times: number, { grows, counts }: Resizing): number[] {
  const least = Math.ceil(Math.max(...counts) / times / ROUNDING_SLACK);
  const most = Math.floor(counts[smallestClass(counts)] * times * ROUNDING_SLACK);
  return counts.map((count) => (count === 0 ? 0 : grows ? Math.max(count, least) : Math.min(count, most)));
}

function inRatio(ratio: { negative: number; positive: number }, resizing: Resizing): number[] {
  const { kind, grows, counts, classes } = resizing;
  if (counts.length !== 2 || classes.positive === undefined) {
    const remedy = "name the positive labels, or use a balanced, counts or cap target";
    throw new Problem(
      "INVALID_REQUEST",
      `A ratio target needs two classes, and there are ${counts.length}; ${remedy}.`,
    );
  }
  if (counts.includes(0)) return counts;
  const { positive, names } = classes;
  const negative = 1 - positive;
  const rounded = (count: number): number => Math.max(1, Math.round(count * ROUNDING_SLACK));
  const positives = rounded((counts[negative] * ratio.positive) / ratio.negative);
  const negatives = rounded((counts[positive] * ratio.negative) / ratio.positive);
  if (grows && positives >= counts[positive]) return counts.with(positive, positives);
  if (!grows && negatives <= counts[negative]) return counts.with(negative, negatives);
  if (counts[positive] >= counts[negative]) {
    return grows ? counts.with(negative, Math.max(negatives, counts[negative])) : counts.with(positive, positives);
  }
  // Meeting the ratio would make the imbalance worse, which is what a ratio written backwards asks for.
  refuseOrKeep(
    `Class "${names[positive]}" has ${rowsInWords(counts[positive])} to the ${counts[negative]} of ` +
      `"${names[negative]}", already more than negative ${ratio.negative} to positive ${ratio.positive}`,
    `${kind} needs a larger positive share`,
    resizing.leeway,
  );
  return counts;
}

function asCounted(wanted: Record<string, number>, { kind, grows, counts, classes, leeway }: Resizing): number[] {
  const resolved = [...counts];
  for (const [name, count] of Object.entries(wanted)) {
    const label = classes.names.indexOf(name);
    if (label < 0) {
      const known = classes.names.map((other) => `"${other}"`).join(", ");
      throw new Problem("UNKNOWN_LABEL", `The target of ${kind} names "${name}", but the classes are ${known}.`);
    }
    if (counts[label] === 0) continue;
    if (grows ? count >= counts[label] : count <= counts[label]) {
      resolved[label] = count;
      continue;
    }
    refuseOrKeep(
      `Class "${name}" has ${rowsInWords(counts[label])}, so ${kind} cannot ${grows ? "raise" : "cut"} it to ${count}`,
      `ask for at ${grows ? "least" : "most"} ${counts[label]}`,
      leeway,
    );
  }
  return resolved;
}

function refuseOrKeep(cause: string, remedy: string, leeway: Leeway): void {
  if (!leeway.inner) throw new Problem("NOT_APPLICABLE", `${cause}; ${remedy}.`);
  leeway.warn(`${cause}; an inner fit leaves it as it is.`);
}
