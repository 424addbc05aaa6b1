import { steps } from "#lib/ml/steps/registry";
import { classCounts, rowsOf } from "#lib/ml/table/rows";
import { cellsOf, contextOf, tableOf } from "../../support/tables.ts";

export function stepOf({ kind, ...given }) {
  const step = steps.find((candidate) => candidate.kind === kind)!;
  return { step, parameters: step.parameters.parse(given) };
}

/** A learner whose outputs are a fixed function of each row. */
function learnerOutputs(rows) {
  const outputs = cellsOf(rows).flatMap(([first]) =>
    rows.table.classes.names.map((_, label) => 1 / (1 + Math.abs((first || 0) - label))),
  );
  return Promise.resolve(Float64Array.from(outputs));
}

export async function run(rows, spec, options: Record<string, any> = {}) {
  const { step, parameters } = stepOf(spec);
  const context = { ...contextOf(options), learnerOutputs: options.learnerOutputs ?? learnerOutputs };
  const result = await step.apply(rows, parameters, context);
  return { rows: result, counts: classCounts(result), warnings: context.warnings };
}

/** Plans for classes named a, b, c, …; of two, b is the positive. */
export function plan(counts: number[], spec) {
  const { step, parameters } = stepOf(spec);
  const names = counts.map((_, label) => String.fromCharCode(97 + label));
  return step.plan(counts, parameters, { names, positive: counts.length === 2 ? 1 : undefined });
}

/** Unscaled rows from each class's cells, class after class. A bare number is a row of one column. */
export function rowsFrom(byClass: Record<string, any[]>, options = {}) {
  const cells = Object.values(byClass).flatMap((rows) => rows.map((row) => (Array.isArray(row) ? row : [row])));
  const labels = Object.entries(byClass).flatMap(([label, rows]) => rows.map(() => label));
  return rowsOf(tableOf(cells, labels, options), "none");
}

export const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, i) => make(i));

/** The cells of the rows that steps made. */
export const madeCells = (rows) => cellsOf(rows).filter((_, i) => rows.recipe.ids[i] >= rows.table.labels.length);

/** The first column of the rows of one class. */
export function valuesOf(rows, name: string) {
  const label = rows.table.classes.names.indexOf(name);
  return cellsOf(rows).flatMap(([value], i) => (rows.recipe.labels[i] === label ? [value] : []));
}

export const mean = (values: number[]) => values.reduce((total, value) => total + value, 0) / values.length;

export function deviation(values: number[]) {
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
}
