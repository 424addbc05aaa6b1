import type { Profile } from "../../../lib/formats/profile.ts";
import { Problem } from "../../../lib/problem.ts";
import { resolveLearner, stepOf } from "../../../lib/spec/methods.ts";
import type { ResampleSpec } from "../../../lib/spec/resample.ts";
import { candidateCount, findSearches } from "../../../lib/spec/search.ts";
import { type CountedTask, resolveTask, taskCounts } from "../../../lib/spec/task.ts";
import { type Budget, checkCandidates, planSteps } from "./plan-steps.ts";

export function planResample(
  request: ResampleSpec,
  profile: Profile,
  budget: Budget,
): CountedTask & { spec: ResampleSpec } {
  const { steps, learner } = request;
  const needy = steps.find((step) => stepOf(step).needsLearner)?.kind ?? (findSearches(steps).length > 0 && "A search");
  if (needy && !learner)
    throw new Problem("INVALID_REQUEST", `${needy} needs a learner, such as {"kind": "mlp"}.`, "learner");
  if (learner && !needy)
    throw new Problem("INVALID_REQUEST", "No step or search uses the learner. Leave it out.", "learner");
  checkCandidates(candidateCount([steps, learner]), budget, ["steps"]);

  const task = resolveTask(profile.classes, request, []);
  const counts = taskCounts(task, profile.classes);
  planSteps(steps, { profile, task, counts, recipeOnly: !learner }, budget, ["steps"]);
  return { spec: { ...request, learner: learner && resolveLearner(learner) }, task, counts };
}
