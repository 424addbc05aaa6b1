import type { MetricName } from "../ml/metrics/registry.ts";
import { Problem } from "../problem.ts";
import { type Design, type ExperimentRequest, type ExperimentSpec, experimentSpecSchema } from "./experiment.ts";
import { resolveLearner, type StepSpec } from "./methods.ts";
import { parseRequest } from "./parse.ts";
import type { Task } from "./task.ts";

export function defaultMetric(tasks: Task[]): MetricName {
  return tasks.every(({ positive }) => positive !== undefined) ? "averagePrecision" : "gMean";
}

function auto(tasks: Task[]): Design {
  return {
    split: { kind: "kfold", folds: 5 },
    repeats: 1,
    treatments: ["rus", "ros", "smote"].map((kind) => ({ steps: [{ kind }] })),
    learners: [{ kind: "mlp" }],
    metric: defaultMetric(tasks),
    decision: { kind: "tuned" },
  };
}

/** Rendón et al. (2020). With the untreated baseline, these are the study's 16 treatments. */
function deepSampling(): Design {
  const [smote, ros, rus, adasyn] = ["smote", "ros", "rus", "adasyn"].map((kind) => ({ kind }));
  const cleaner = (kind: string): StepSpec => ({ kind, onEmptyClass: "allow" });
  const [enn, tomek, oss, condensedNn, outputEnn] = ["enn", "tomek", "oss", "condensedNn", "outputEnn"].map(cleaner);
  const chain = (...steps: StepSpec[]): Design["treatments"][number] => ({ steps });
  return {
    split: { kind: "holdout", testShare: 0.3 },
    repeats: 10,
    treatments: [
      ...[rus, tomek, enn, ros, smote, adasyn].map((step) => chain(step)),
      { name: "smote+enn*", steps: [smote, outputEnn] },
      chain(smote, { ...enn, classes: "all" }),
      chain(smote, { ...tomek, classes: "all" }),
      chain(smote, oss),
      chain(tomek, smote),
      chain(smote, condensedNn),
      ...[enn, condensedNn, oss].map((step) => chain(step, smote)),
    ],
    learners: [{ kind: "mlp", network: "indian" }],
    metric: "gMean",
    decision: { kind: "argmax" },
  };
}

const presets: Record<ExperimentRequest["preset"], (tasks: Task[]) => Design> = { auto, deepSampling };

/** Fills a request in from its preset, and names its arms. The baseline goes last, so that field paths stay true. */
export function resolveSpec(request: ExperimentRequest, tasks: Task[]): ExperimentSpec {
  const spec = parseRequest(experimentSpecSchema, { ...presets[request.preset](tasks), ...request, refit: false });
  const lacksBaseline = spec.baseline && spec.treatments.every(({ steps }) => steps.length > 0);
  const treatments = [...spec.treatments, ...(lacksBaseline ? [{ name: undefined, steps: [] }] : [])].map(
    ({ name, steps }) => ({ name: name ?? (steps.map(({ kind }) => kind).join("+") || "none"), steps }),
  );
  if (treatments.length === 0)
    throw new Problem("INVALID_REQUEST", "Give a treatment, or keep the baseline.", "treatments");
  const learners = spec.learners.map(resolveLearner);
  checkDistinct("treatments", treatments);
  checkDistinct("learners", learners);
  return { ...spec, treatments, learners };
}

function checkDistinct(field: string, items: { name: string }[]): void {
  const names = items.map(({ name }) => name);
  const first = names.findIndex((name, index) => names.lastIndexOf(name) !== index);
  if (first < 0) return;
  const detail = `Two ${field} are called ${JSON.stringify(names[first])}. Give each a name of its own.`;
  throw new Problem("INVALID_REQUEST", detail, `${field}[${first}].name`);
}
