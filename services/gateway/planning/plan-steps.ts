import type { Profile } from "../../../lib/formats/profile.ts";
import { type Limits, limitVariable } from "../../../lib/limits.ts";
import { sum } from "../../../lib/ml/arrays.ts";
import type { Classes } from "../../../lib/ml/table/table.ts";
import { Problem } from "../../../lib/problem.ts";
import { checkedStepBytes, tableBytes } from "../../../lib/spec/memory.ts";
import { parametersOf, readsFeatures, type StepSpec, stepOf } from "../../../lib/spec/methods.ts";
import { checkAt, fieldPath } from "../../../lib/spec/parse.ts";
import { candidateCount, candidates } from "../../../lib/spec/search.ts";
import { classesOf, type Task } from "../../../lib/spec/task.ts";

export interface Budget {
  limits: Limits;
  memoryBytes: number;
}

/** Training rows, as far as a request shows them. */
export interface PlannedRows {
  profile: Profile;
  task: Task;
  counts: number[];
  /** No learner is fitted on the result. */
  recipeOnly?: boolean;
}

export function checkCandidates(count: number, { limits }: Budget, at: PropertyKey[]): void {
  if (count <= limits.candidates) return;
  const detail = `The search has ${count} combinations, and ${limitVariable("candidates")} allows ${limits.candidates}.`;
  throw new Problem("LIMIT_EXCEEDED", detail, fieldPath(at));
}

/**
 * Follows class counts through the steps, for each candidate of a search, and throws what a step is bound to throw.
 * Gives the memory that the largest step needs.
 */
export function planSteps(steps: StepSpec[], rows: PlannedRows, budget: Budget, at: PropertyKey[]): number {
  checkCandidates(candidateCount(steps), budget, at);
  const features = rows.profile.columns.filter(({ role }) => role === "feature");
  const categorical = features.filter(({ type }) => type === "categorical").length;
  const table = { rows: sum(rows.counts), features: features.length, categorical, classes: classesOf(rows.task) };
  const labelsAlone = { ...table, features: 0, categorical: 0 };
  let peakBytes = tableBytes(rows.recipeOnly ? labelsAlone : table);
  for (const settled of candidates(steps)) {
    let known: Known = { counts: rows.counts, exact: true, mayErase: false };
    for (const [position, spec] of settled.entries()) {
      checkAt([...at, position], () => {
        const before = known.counts;
        known = follow(spec, known, table.classes);
        const shape = rows.recipeOnly && !readsFeatures(spec) ? labelsAlone : table;
        peakBytes = Math.max(peakBytes, checkedStepBytes(spec, shape, [before, known.counts], budget.memoryBytes));
      });
    }
  }
  return peakBytes;
}

/** Once the data has decided a step's result, the counts are only upper bounds. */
interface Known {
  counts: number[];
  exact: boolean;
  /** A small class may be gone by now, and then stands in no step's way. */
  mayErase: boolean;
}

function follow(spec: StepSpec, known: Known, classes: Classes): Known {
  const step = stepOf(spec);
  const parameters = parametersOf(step, spec);
  const mayErase = known.mayErase || parameters.onEmptyClass === "allow";
  try {
    const counts = step.plan(known.counts, parameters, classes);
    return { counts: counts ?? known.counts, exact: known.exact && counts !== undefined, mayErase };
  } catch (error) {
    const { reason } = error as Problem;
    const mayPass = reason === "NOT_APPLICABLE" || (reason === "CLASS_TOO_SMALL" && known.mayErase);
    if (known.exact || !mayPass) throw error;
    return { ...known, mayErase };
  }
}
