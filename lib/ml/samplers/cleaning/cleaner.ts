import type { z } from "zod";
import { defineStep, type Step, type StepContext } from "../../steps/step.ts";
import { classCounts, type Rows, select } from "../../table/rows.ts";
import { fitToRows, type Leeway, NO_LEEWAY, presentClassCount, rowsInWords, smallestClass } from "../class-sizes.ts";
import type { cleaning } from "../parameters.ts";
import { marked } from "../positions.ts";

/** The rows to clean, of which at least two classes are present. */
export interface Cleaning {
  rows: Rows;
  counts: number[];
  smallest: number;
  /** By class, whether it may lose rows. */
  edited: boolean[];
}

type Settings = z.output<z.ZodObject<typeof cleaning>> & { k?: number };

interface Cleaner<Parameters extends z.ZodObject> extends Omit<Step<Parameters>, "plan" | "apply"> {
  /** A mark for each position: 1 to keep the row, 0 to drop it. Classes that are not edited stay, whatever their marks. */
  clean(cleaning: Cleaning, parameters: z.output<Parameters>, context: StepContext): Promise<Uint8Array>;
}

export function defineCleaner<Parameters extends z.ZodObject & z.ZodType<Settings>>(
  cleaner: Cleaner<Parameters>,
): Step<Parameters> {
  const { kind, summary, version, parameters, needsLearner } = cleaner;
  const fitK = ({ k }: Settings, counts: number[], leeway: Leeway): number | undefined =>
    k === undefined ? k : fitToRows({ kind, parameter: "k", value: k }, counts, leeway);
  return defineStep({
    kind,
    summary,
    version,
    parameters,
    needsLearner,
    plan(counts, settings) {
      if (presentClassCount(counts) < 2) return counts;
      fitK(settings, counts, NO_LEEWAY);
      return undefined;
    },
    async apply(rows, settings, context) {
      const counts = classCounts(rows);
      if (presentClassCount(counts) < 2) return rows;
      const { classes, onEmptyClass }: Settings = settings;
      const smallest = smallestClass(counts);
      const edited = counts.map((count, label) => count > 0 && (classes === "all" || label !== smallest));
      const fitted = { ...settings, k: fitK(settings, counts, context) };
      const kept = await cleaner.clean({ rows, counts, smallest, edited }, fitted, context);

      const { labels } = rows.recipe;
      const spared = countKept(labels, kept, counts.length).map((left, label) => {
        if (!edited[label] || left > 0) return !edited[label];
        const loss = `class "${rows.table.classes.names[label]}" (${rowsInWords(counts[label])})`;
        const isProtected = onEmptyClass === "protect";
        context.warn(isProtected ? `${kind} would erase ${loss}, so it is left whole.` : `${kind} erased ${loss}.`);
        return isProtected;
      });
      for (let i = 0; i < labels.length; i++) if (spared[labels[i]]) kept[i] = 1;
      return select(rows, marked(kept));
    },
  });
}

export function countKept(labels: Int32Array, kept: Uint8Array, classCount: number): number[] {
  const counts = new Int32Array(classCount);
  for (let i = 0; i < labels.length; i++) counts[labels[i]] += kept[i];
  return Array.from(counts);
}
