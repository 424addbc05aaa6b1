import type { z } from "zod";
import { positionsByClass } from "../../arrays.ts";
import { deriveSeed, type Random, seededRandom } from "../../random.ts";
import { defineStep, type Step, type StepContext } from "../../steps/step.ts";
import { classCounts, type Rows } from "../../table/rows.ts";
import type { Classes } from "../../table/table.ts";
import { fitToClass, fitToRows, type Leeway, NO_LEEWAY } from "../class-sizes.ts";
import type { Target } from "../parameters.ts";
import { resolveTarget } from "../targets.ts";

/** A class that is below its target. */
export interface Shortfall {
  label: number;
  name: string;
  members: Int32Array;
  /** How many rows to add. */
  wanted: number;
  /** The step's `k`, fitted to the class: 0 if its one row can only be copied. */
  k: number;
  random: Random;
}

interface Settings {
  target: Target;
  /** Neighbours within a class. */
  k?: number;
  /** Neighbours among all classes. */
  m?: number;
}

interface Oversampler<Parameters extends z.ZodObject> extends Omit<Step<Parameters>, "plan" | "apply"> {
  /** The rows, followed by those that it adds. There is at least one shortfall. */
  grow(rows: Rows, shortfalls: Shortfall[], parameters: z.output<Parameters>, context: StepContext): Promise<Rows>;
}

export function defineOversampler<Parameters extends z.ZodObject & z.ZodType<Settings>>(
  oversampler: Oversampler<Parameters>,
): Step<Parameters> {
  const { kind, summary, version, parameters, labelsOnly, storesNumbers } = oversampler;
  return defineStep({
    kind,
    summary,
    version,
    parameters,
    labelsOnly,
    storesNumbers,
    plan: (counts, settings, classes) => fit(kind, settings, counts, classes, NO_LEEWAY).after,
    async apply(rows, settings, context) {
      const counts = classCounts(rows);
      const { classes } = rows.table;
      const { after, short, m } = fit(kind, settings, counts, classes, context);
      if (short.length === 0) return rows;
      const members = positionsByClass(rows.recipe.labels, counts.length);
      const shortfalls = short
        .sort((a, b) => a.label - b.label)
        .map(({ label, k }) => ({
          label,
          k,
          name: classes.names[label],
          members: members[label],
          wanted: after[label] - counts[label],
          random: seededRandom(deriveSeed(context.seed, label)),
        }));
      return oversampler.grow(rows, shortfalls, { ...settings, m }, context);
    },
  });
}

function fit(
  kind: string,
  { target, k = 0, m }: Settings,
  counts: number[],
  classes: Classes,
  leeway: Leeway,
): { after: number[]; short: { label: number; k: number }[]; m?: number } {
  const after = resolveTarget(target, { kind, grows: true, counts, classes, leeway });
  // The smallest class goes first, so that the k that a refusal offers suits every class.
  const short = [...counts.keys()]
    .filter((label) => after[label] > counts[label])
    .sort((a, b) => counts[a] - counts[b])
    .map((label) => {
      const size = { name: classes.names[label], count: counts[label], most: counts[label] - 1 };
      return { label, k: fitToClass({ kind, parameter: "k", value: k }, size, leeway) };
    });
  if (m === undefined || short.length === 0) return { after, short, m };
  return { after, short, m: fitToRows({ kind, parameter: "m", value: m }, counts, leeway) };
}
