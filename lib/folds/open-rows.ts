// Runs in a compute process.
import type { Context } from "../ml/context.ts";
import { deriveSeed } from "../ml/random.ts";
import { cutRows } from "../ml/splits/split.ts";
import type { Step, StepContext } from "../ml/steps/step.ts";
import { classCounts, plainRecipe, type Rows, rowsOf } from "../ml/table/rows.ts";
import type { Table } from "../ml/table/table.ts";
import { readPack, writePack } from "../platform/pack.ts";
import { Problem } from "../problem.ts";
import { checkedStepBytes } from "../spec/memory.ts";
import { parametersOf, type StepSpec, stepOf } from "../spec/methods.ts";
import type { RecipePack, Start } from "./fold.ts";

/** Prepared rows, as scratch files. */
export interface RowFiles {
  start: Start;
  table: string;
  /** None before the first step. */
  recipe?: string;
}

export interface OpenRows {
  rows: Rows;
  /** The rows that the inner cut set aside, untreated. */
  validation?: Rows;
  /** The class counts before any step. */
  realCounts: number[];
  warnings: string[];
}

export async function openRows({ start, ...files }: RowFiles): Promise<OpenRows> {
  const table = await readPack<Table>(files.table);
  const inner = start.inner && cutRows(table.labels, table.classes.names.length, start.inner);
  const untreated = rowsOf(table, start.scale, inner?.training);
  const pack = files.recipe === undefined ? undefined : await readPack<RecipePack>(files.recipe);
  return {
    rows: { ...untreated, recipe: pack?.recipe ?? untreated.recipe },
    validation: inner && { ...untreated, recipe: plainRecipe(table, inner.test) },
    realCounts: classCounts(untreated),
    warnings: pack?.summary.warnings ?? [],
  };
}

export interface StepCall {
  files: RowFiles;
  step: StepSpec;
  /** The step's place in its treatment. */
  position: number;
  memoryBytes: number;
  output: string;
}

/** Applies one step to opened rows, and writes the `RecipePack`. */
export async function applyStep(
  { files, step: spec, position, memoryBytes, output }: StepCall,
  { rows, warnings }: OpenRows,
  { threads, learnerOutputs }: Pick<Context, "threads"> & Pick<StepContext, "learnerOutputs">,
): Promise<void> {
  const step: Step = stepOf(spec);
  const parameters = parametersOf(step, spec);
  const inner = files.start.inner !== undefined;
  checkMemory(spec, rows, memoryBytes);
  const seed = deriveSeed(files.start.seed, files.start.inner?.index ?? "outer", position, spec.kind);
  const warn = (message: string): void => void warnings.push(message);
  const treated = await step.apply(rows, parameters, { seed, threads, inner, warn, learnerOutputs });
  const pack: RecipePack = { recipe: treated.recipe, summary: { counts: classCounts(treated), warnings } };
  await writePack(output, pack);
}

/** Submission could not check a step whose input a cleaner decides. */
function checkMemory(spec: StepSpec, rows: Rows, memoryBytes: number): void {
  const { features, labels, classes } = rows.table;
  const step = stepOf(spec);
  const before = classCounts(rows);
  let after = before;
  try {
    after = step.plan(before, parametersOf(step, spec), classes) ?? before;
  } catch (error) {
    // `apply` throws the same, or works around it in an inner fit.
    if (!(error instanceof Problem)) throw error;
  }
  const categorical = features.filter(({ type }) => type === "categorical").length;
  const shape = { rows: labels.length, features: features.length, categorical, classes };
  checkedStepBytes(spec, shape, [before, after], memoryBytes);
}
