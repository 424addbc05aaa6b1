import { z } from "zod";
import type { Learner } from "../ml/learners/learner.ts";
import { learners } from "../ml/learners/registry.ts";
import { metrics } from "../ml/metrics/registry.ts";
import { steps } from "../ml/steps/registry.ts";
import type { Step } from "../ml/steps/step.ts";
import { parseRequest } from "./parse.ts";
import { searchableShape } from "./search.ts";

/** A step as a request has it: its kind beside its parameters. */
export interface StepSpec {
  kind: string;
  [parameter: string]: unknown;
}

export interface LearnerSpec extends StepSpec {
  name?: string;
}

export const nameSchema = z.string().min(1).max(200);

function tagged<Spec>(methods: (Step | Learner)[], common: Record<string, z.ZodType>): z.ZodType<Spec, Spec> {
  const [first, ...rest] = methods.map(({ kind, summary, parameters }) =>
    z.strictObject({ kind: z.literal(kind), ...common, ...searchableShape(parameters) }).describe(summary),
  );
  const error = `Expected "kind" to be one of: ${methods.map(({ kind }) => kind).join(", ")}`;
  return z.discriminatedUnion("kind", [first, ...rest], { error }) as unknown as z.ZodType<Spec, Spec>;
}

export const stepSchema = tagged<StepSpec>(steps, {}).meta({ id: "Step" });
export const stepsSchema = z.array(stepSchema).max(32);
export const learnerSchema = tagged<LearnerSpec>(learners, {
  name: nameSchema.optional().describe("What results show. Defaults to the kind."),
}).meta({ id: "Learner" });

export const stepOf = ({ kind }: StepSpec): Step => steps.find((step) => step.kind === kind)!;
export const learnerOf = ({ kind }: LearnerSpec): Learner => learners.find((learner) => learner.kind === kind)!;

/** The parameters of a step or learner whose searches are settled. */
export function parametersOf(method: Step | Learner, spec: LearnerSpec): Record<string, unknown> {
  const { kind: _kind, name: _name, ...parameters } = spec;
  return parseRequest(method.parameters, parameters);
}

/** The spec with its name, and with the parameters that others imply. */
export function resolveLearner(spec: LearnerSpec): LearnerSpec & { name: string } {
  const { kind, name = kind, ...parameters } = spec;
  return { kind, name, ...(learnerOf(spec).resolve?.(parameters) ?? parameters) };
}

const methodSchema = z.object({
  kind: z.string(),
  summary: z.string(),
  parameters: z.record(z.string(), z.unknown()).describe("A JSON Schema. Any number may also be a search."),
  defaults: z.record(z.string(), z.unknown()),
});

export const methodsSchema = z.object({
  steps: z.array(methodSchema),
  learners: z.array(methodSchema),
  metrics: z.array(z.object({ name: z.string(), summary: z.string(), higherIsBetter: z.boolean() })),
});

export function describeMethods(): z.output<typeof methodsSchema> {
  const describe = ({ kind, summary, parameters }: Step | Learner): z.output<typeof methodSchema> => ({
    kind,
    summary,
    parameters: z.toJSONSchema(parameters, { io: "input" }),
    defaults: parameters.safeParse({}).data ?? {},
  });
  return {
    steps: steps.map(describe),
    learners: learners.map(describe),
    metrics: Object.values(metrics).map(({ name, summary, higherIsBetter }) => ({ name, summary, higherIsBetter })),
  };
}

/** Whether a settled step looks at anything but labels. */
export function readsFeatures(spec: StepSpec): boolean {
  const step = stepOf(spec);
  return !step.labelsOnly?.(parametersOf(step, spec));
}
