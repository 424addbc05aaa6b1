import type { z } from "zod";
import { positionsByClass } from "../../arrays.ts";
import { deriveSeed, type Random, seededRandom } from "../../random.ts";
import { defineStep, type Step, type StepContext } from "../../steps/step.ts";
import { classCounts, type Rows, rowCount, select } from "../../table/rows.ts";
import type { Classes } from "../../table/table.ts";
import { fitToClass, type Leeway, NO_LEEWAY, smallestClass } from "../class-sizes.ts";
import type { Target } from "../parameters.ts";
import { marked } from "../positions.ts";
import { resolveTarget } from "../targets.ts";

/** A class that is above its target. */
export interface Surplus {
  label: number;
  name: string;
  members: Int32Array;
  /** How many rows to end with. */
  wanted: number;
  random: Random;
}

interface Settings {
  target: Target;
  /** Neighbours within the smallest class. */
  k?: number;
}

interface Undersampler<Parameters extends z.ZodObject> extends Omit<Step<Parameters>, "plan" | "apply"> {
  /** Whether the data can leave a class below its target. */
  mayFallShort?(parameters: z.output<Parameters>): boolean;
  /** The rows that remain, usually through `keepOnly`. There is at least one surplus. */
  shrink(rows: Rows, surpluses: Surplus[], parameters: z.output<Parameters>, context: StepContext): Promise<Rows>;
}

export function defineUndersampler<Parameters extends z.ZodObject & z.ZodType<Settings>>(
  undersampler: Undersampler<Parameters>,
): Step<Parameters> {
  const { kind, summary, version, parameters, labelsOnly } = undersampler;
  return defineStep({
    kind,
    summary,
    version,
    parameters,
    labelsOnly,
    plan(counts, settings, classes) {
      const { after } = fit(kind, settings, counts, classes, NO_LEEWAY);
      return undersampler.mayFallShort?.(settings) ? undefined : after;
    },
    async apply(rows, settings, context) {
      const counts = classCounts(rows);
      const { classes } = rows.table;
      const { after, over, k } = fit(kind, settings, counts, classes, context);
      if (over.length === 0) return rows;
      const members = positionsByClass(rows.recipe.labels, counts.length);
      const surpluses = over.map((label) => ({
        label,
        name: classes.names[label],
        members: members[label],
        wanted: after[label],
        random: seededRandom(deriveSeed(context.seed, label)),
      }));
      return undersampler.shrink(rows, surpluses, { ...settings, k }, context);
    },
  });
}

function fit(
  kind: string,
  { target, k }: Settings,
  counts: number[],
  classes: Classes,
  leeway: Leeway,
): { after: number[]; over: number[]; k?: number } {
  const after = resolveTarget(target, { kind, grows: false, counts, classes, leeway });
  const over = [...counts.keys()].filter((label) => after[label] < counts[label]);
  if (k === undefined || over.length === 0) return { after, over, k };
  const smallest = smallestClass(counts);
  const count = counts[smallest];
  // A row is not its own neighbour.
  const size = { name: classes.names[smallest], count, most: over.includes(smallest) ? count - 1 : count };
  return { after, over, k: fitToClass({ kind, parameter: "k", value: k }, size, leeway) };
}

/** The rows in their order, with each class of `surpluses` cut to its positions in `kept`. */
export function keepOnly(rows: Rows, surpluses: Surplus[], kept: Int32Array[]): Rows {
  const marks = new Uint8Array(rowCount(rows)).fill(1);
  for (const { members } of surpluses) for (let i = 0; i < members.length; i++) marks[members[i]] = 0;
  for (const positions of kept) for (let i = 0; i < positions.length; i++) marks[positions[i]] = 1;
  return select(rows, marked(marks));
}
