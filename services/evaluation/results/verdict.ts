import { metrics } from "../../../lib/ml/metrics/registry.ts";
import type { ExperimentSpec } from "../../../lib/spec/experiment.ts";
import type { ArmResult, Results } from "../../../lib/spec/results.ts";

export function armName(spec: ExperimentSpec, { treatment, learner }: ArmResult): string {
  return spec.learners.length > 1 ? `${treatment} / ${learner}` : treatment;
}

/** Names each dataset's best arm among those whose trials all succeeded, and says no more than the numbers do. */
export function verdictOf(
  spec: ExperimentSpec,
  armsByTask: ArmResult[][],
  comparison: Results["comparison"],
  datasetNames: Record<string, string>,
): Results["verdict"] {
  const rankings = armsByTask.map((arms) => rank(spec, arms));
  const winners = rankings
    .flatMap((arms) => arms.slice(0, 1))
    .map(({ dataset, task, treatment, learner }) => ({ dataset, task, treatment, learner }));
  const sentences = rankings.map((arms, task) => describeBest(spec, arms, datasetNames[spec.datasets[task].id]));
  const { methods, friedman, imanDavenport, control, alpha } = comparison;
  if (!methods || !friedman || !imanDavenport) return { summary: sentences.join(" "), winners };
  // On a handful of datasets, Iman and Davenport's approximation rejects too readily to be trusted alone.
  const differ = Math.max(friedman.pValue, imanDavenport.pValue) < alpha! ? "differ" : "do not differ significantly";
  const summary =
    `Over ${armsByTask.length} datasets, ${control} has the best mean rank by ${spec.metric}. ` +
    `The ${methods.length} ranked arms ${differ} ` +
    `(Friedman p = ${friedman.pValue.toPrecision(2)}, Iman–Davenport p = ${imanDavenport.pValue.toPrecision(2)}).`;
  return { summary, winners };
}

const isUntreated = (spec: ExperimentSpec, arm: ArmResult): boolean =>
  spec.treatments.some(({ name, steps }) => name === arm.treatment && steps.length === 0);

/** Best first. Ties, as at a g-mean of 0, go by balanced accuracy and then to the untreated arm. */
function rank(spec: ExperimentSpec, arms: ArmResult[]): ArmResult[] {
  const sign = metrics[spec.metric].higherIsBetter ? 1 : -1;
  const mean = (arm: ArmResult, metric: string): number => arm.metrics[metric].mean ?? 0;
  return arms
    .filter((arm) => arm.status === "succeeded" && arm.metrics[spec.metric].mean !== null)
    .sort(
      (a, b) =>
        sign * (mean(b, spec.metric) - mean(a, spec.metric)) ||
        mean(b, "balancedAccuracy") - mean(a, "balancedAccuracy") ||
        Number(isUntreated(spec, b)) - Number(isUntreated(spec, a)),
    );
}

function describeBest(spec: ExperimentSpec, ranked: ArmResult[], dataset: string): string {
  if (ranked.length === 0) return `On ${dataset}, no arm has ${spec.metric} from all of its trials.`;
  const [best] = ranked;
  const figure = (arm: ArmResult): string => arm.metrics[spec.metric].mean!.toFixed(3);
  if (ranked.length === 1) return `On ${dataset}, ${armName(spec, best)} has a mean ${spec.metric} of ${figure(best)}.`;
  const untreated = ranked.find((arm) => isUntreated(spec, arm));
  if (best === untreated && ranked.some((arm) => !isUntreated(spec, arm))) {
    return `On ${dataset}, no treatment beat the untreated ${best.learner}, whose mean ${spec.metric} is ${figure(best)}.`;
  }
  const against = untreated && untreated !== best ? `, against ${figure(untreated)} untreated` : "";
  return (
    `On ${dataset}, ${armName(spec, best)} has the best mean ${spec.metric}: ${figure(best)}${against}. ` +
    `The lead is not tested for significance, and the best of ${ranked.length} arms scores optimistically.`
  );
}
