import { sum } from "../ml/arrays.ts";
import type { Classes } from "../ml/table/table.ts";
import { Problem } from "../problem.ts";
import { parametersOf, type StepSpec, stepOf } from "./methods.ts";

const PROCESS_BYTES = 200 * 2 ** 20;
/** A row's id, label and recipe, and the lists that a step builds them from. */
const RECIPE_ROW_BYTES = 40;
/** A row's place in a neighbour index, besides its coordinates and its neighbours. */
const SEARCH_ROW_BYTES = 48;

export interface TableShape {
  rows: number;
  features: number;
  /** How many of the features are categorical. */
  categorical: number;
  classes: Classes;
}

/** What a process needs to hold the table, in float64. */
export function tableBytes({ rows, features }: TableShape): number {
  return PROCESS_BYTES + rows * (8 * features + RECIPE_ROW_BYTES);
}

/**
 * Roughly what a step needs to go from the class counts `before` to those `after`: the table, a float32 index of the
 * rows that it gets, and the rows that it makes. Throws if that is more than `memoryBytes`.
 */
export function checkedStepBytes(
  spec: StepSpec,
  table: TableShape,
  [before, after]: number[][],
  memoryBytes: number,
): number {
  const step = stepOf(spec);
  const parameters = parametersOf(step, spec);
  const searches = !step.labelsOnly?.(parameters);
  const indexBytes = searches ? sum(before) * (4 * (table.features + Number(parameters.k ?? 1)) + SEARCH_ROW_BYTES) : 0;
  const storedColumns = !searches ? 0 : step.storesNumbers ? table.features : table.categorical;
  const newRowBytes = RECIPE_ROW_BYTES + 8 * storedColumns;
  const fixedBytes = tableBytes(table) + indexBytes;
  const bytes = fixedBytes + Math.max(0, sum(after) - sum(before)) * newRowBytes;
  if (bytes <= memoryBytes) return bytes;

  const gib = (count: number): string => `${(count / 2 ** 30).toFixed(1)} GiB`;
  const largest = after.indexOf(Math.max(...after));
  const advice =
    fixedBytes < memoryBytes
      ? `Ask for at most ${sum(before) + Math.floor((memoryBytes - fixedBytes) / newRowBytes)} rows in all`
      : "Give it fewer rows or columns";
  throw new Problem(
    "LIMIT_EXCEEDED",
    `${spec.kind} needs about ${gib(bytes)} for ${sum(after)} rows, ${after[largest]} of them in class ` +
      `${JSON.stringify(table.classes.names[largest])}, and BALLAST_MEMORY_BYTES allows ${gib(memoryBytes)}. ${advice}.`,
  );
}
