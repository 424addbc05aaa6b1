import { sum } from "../ml/arrays.ts";
import type { Classes } from "../ml/table/table.ts";
import { Problem } from "../problem.ts";
import type { StepSpec } from "./methods.ts";

const PROCESS_BYTES = 200 * 2 ** 20;
/** A row's id, label and recipe, and the lists that a step builds them from. */
const RECIPE_ROW_BYTES = 40;
/** A row's place in a neighbour index and its neighbours, besides its coordinates. */
const SEARCH_ROW_BYTES = 64;

/** Roughly what a step needs: the table in float64, a float32 index of the rows that it gets, and its recipe. */
export function stepBytes(tableRows: number, features: number, before: number[], after: number[]): number {
  const index = sum(before) * (4 * features + SEARCH_ROW_BYTES);
  return PROCESS_BYTES + 8 * tableRows * features + index + sum(after) * RECIPE_ROW_BYTES;
}

export function checkMemory(
  step: StepSpec,
  bytes: number,
  after: number[],
  classes: Classes,
  memoryBytes: number,
): void {
  if (bytes <= memoryBytes && sum(after) < 2 ** 31) return;
  const gib = (count: number): string => `${(count / 2 ** 30).toFixed(1)} GiB`;
  const largest = after.indexOf(Math.max(...after));
  const fitting = Math.floor((memoryBytes - bytes) / RECIPE_ROW_BYTES) + sum(after);
  const advice =
    fitting > 0
      ? `Ask for at most ${Math.min(fitting, 2 ** 31 - 1)} rows in all`
      : "Undersample first, or make fewer rows in the steps before it";
  throw new Problem(
    "LIMIT_EXCEEDED",
    `${step.kind} needs about ${gib(bytes)} for ${sum(after)} rows, ${after[largest]} of them in class ` +
      `${JSON.stringify(classes.names[largest])}, and BALLAST_MEMORY_BYTES allows ${gib(memoryBytes)}. ${advice}.`,
  );
}
