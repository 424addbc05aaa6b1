import type { Profile } from "../../../lib/formats/profile.ts";
import { type Limits, limitVariable } from "../../../lib/limits.ts";
import { sum } from "../../../lib/ml/arrays.ts";
import type { Classes } from "../../../lib/ml/table/table.ts";
import { Problem } from "../../../lib/problem.ts";
import { checkMemory, stepBytes } from "../../../lib/spec/memory.ts";
import { parametersOf, readsFeatures, type StepSpec, stepOf } from "../../../lib/spec/methods.ts";
import { checkAt, fieldPath } from "../../../lib/spec/parse.ts";
import { candidateCount, candidates } from "../../../lib/spec/search.ts";

export interface Budget {
  limits: Limits;
  memoryBytes: number;
}

/** Training rows, as far as a request shows them. */
export interface PlannedRows {
  counts: number[];
  classes: Classes;
  features: number;
  /** No learner is fitted on the result. */
  recipeOnly?: boolean;
}

export function featureCount({ columns }: Profile): number {
  return columns.filter(({ role }) => role === "feature").length;
}

export function checkCandidates(count: number, { limits }: Budget, at: PropertyKey[]): void {
  if (count <= limits.candidates) return;
  const detail = `The search has ${count} combinations, and ${limitVariable("candidates")} allows ${limits.candidates}.`;
  throw new Problem("LIMIT_EXCEEDED", detail, fieldPath(at));
}

/**
 * Follows class counts through the steps, for each candidate of a search, and throws what a step is bound to throw.
 * It stops at the first step whose result the data decides. Gives the memory that the largest step needs.
 */
export function planSteps(steps: StepSpec[], rows: PlannedRows, budget: Budget, at: PropertyKey[]): number {
  checkCandidates(candidateCount(steps), budget, at);
  const bytesOf = (spec: StepSpec | undefined, before: number[], after: number[]): number =>
    stepBytes(sum(rows.counts), rows.recipeOnly && !(spec && readsFeatures(spec)) ? 0 : rows.features, before, after);
  let peakBytes = bytesOf(undefined, [], rows.counts);
  for (const settled of candidates(steps)) {
    let counts: number[] | undefined = rows.counts;
    for (const [position, spec] of settled.entries()) {
      checkAt([...at, position], () => {
        const step = stepOf(spec);
        const parameters = parametersOf(step, spec);
        const before = counts;
        if (!before) return;
        counts = step.plan(before, parameters, rows.classes);
        const bytes = bytesOf(spec, before, counts ?? before);
        checkMemory(spec, bytes, counts ?? before, rows.classes, budget.memoryBytes);
        peakBytes = Math.max(peakBytes, bytes);
      });
    }
  }
  return peakBytes;
}
