import { countByClass, gather, range, sharedInts } from "../arrays.ts";
import { type Encoding, fitEncoding, type Scale } from "./encoding.ts";
import { blockOf, offsetOf } from "./matrix.ts";
import type { MadeRows, Recipe } from "./recipe.ts";
import type { Table } from "./table.ts";

/** What steps and learners work on. A *position* counts the rows of the recipe; an *id* is defined by `Recipe`. */
export interface Rows {
  table: Table;
  /** Fitted on the training rows before any step, and never refitted. */
  encoding: Encoding;
  recipe: Recipe;
}

/** Untreated rows of a table, by default all, with an encoding fitted on just those rows. */
export function rowsOf(table: Table, scale: Scale, ids?: Int32Array): Rows {
  const recipe = plainRecipe(table, ids);
  return { table, encoding: fitEncoding(table, recipe.ids, scale), recipe };
}

export function plainRecipe({ labels }: Table, ids?: Int32Array): Recipe {
  return ids ? { ids, labels: gather(labels, ids), made: [] } : { ids: range(labels.length), labels, made: [] };
}

export function rowCount(rows: Rows): number {
  return rows.recipe.ids.length;
}

const knownCounts = new WeakMap<Recipe, number[]>();

export function classCounts({ recipe, table }: Rows): number[] {
  if (!knownCounts.has(recipe)) knownCounts.set(recipe, countByClass(recipe.labels, table.classes.names.length));
  return [...knownCounts.get(recipe)!];
}

/** The rows at the given positions, in that order; a position may repeat. */
export function select(rows: Rows, positions: ArrayLike<number>): Rows {
  const { ids, labels, made } = rows.recipe;
  return { ...rows, recipe: { ids: gather(ids, positions), labels: gather(labels, positions), made } };
}

/** The same rows, followed by newly made ones with the given labels. */
export function extend(rows: Rows, added: MadeRows, addedLabels: Int32Array): Rows {
  const { recipe } = rows;
  const firstId = recipe.made.reduce((id, made) => id + made.parent.length, rows.table.labels.length);
  const count = recipe.ids.length;
  const ids = sharedInts(count + addedLabels.length);
  const labels = sharedInts(ids.length);
  ids.set(recipe.ids);
  labels.set(recipe.labels);
  labels.set(addedLabels, count);
  for (let i = 0; i < addedLabels.length; i++) ids[count + i] = firstId + i;
  return { ...rows, recipe: { ids, labels, made: [...recipe.made, added] } };
}

/** Writes a row into `out` in the table's units, with NaN for missing values. */
export type RowReader = (position: number, out: Float64Array) => void;

type IdReader = (id: number, out: Float64Array) => void;

export function rowReader({ table, recipe }: Pick<Rows, "table" | "recipe">): RowReader {
  const { values } = table;
  let read: IdReader = (id, out) => {
    const offset = offsetOf(values, id);
    out.set(blockOf(values, id).subarray(offset, offset + values.columns));
  };
  let firstId = values.rows;
  for (const made of recipe.made) {
    read = madeRowReader(table, made, firstId, read);
    firstId += made.parent.length;
  }
  const { ids } = recipe;
  return (position, out) => read(ids[position], out);
}

/**
 * Where either end is missing, the parent's value stands, so a gap in the parent stays a gap. A whole-number column
 * rounds away from the parent with the probability of its fraction, which is unbiased. One draw, a function of the row,
 * serves all columns, so that equal columns stay equal and two indicators swap together.
 */
function madeRowReader(table: Table, made: MadeRows, firstId: number, readEarlier: IdReader): IdReader {
  const { features } = table;
  const { storedColumns, stored } = made;
  const partner = new Float64Array(features.length);
  const columnsWhere = (test: (column: number) => boolean): Int32Array =>
    range(features.length).filter((j) => features[j].type === "numeric" && test(j));
  const numeric = columnsWhere(() => true);
  const whole = columnsWhere((j) => features[j].whole);
  const origins = new Float64Array(whole.length);

  return (id, out) => {
    if (id < firstId) return readEarlier(id, out);
    const row = id - firstId;
    const gap = made.gap[row];
    readEarlier(made.parent[row], out);
    readEarlier(made.partner[row], partner);
    for (let i = 0; i < whole.length; i++) origins[i] = out[whole[i]] || 0;
    for (let i = 0; i < numeric.length; i++) {
      const j = numeric[i];
      const step = partner[j] - out[j];
      if (!Number.isNaN(step)) out[j] += gap * step;
    }
    for (let i = 0; i < storedColumns.length; i++) out[storedColumns[i]] = stored[row * storedColumns.length + i];
    const draw = (Math.imul(id, 0x9e3779b1) >>> 0) / 2 ** 32;
    for (let i = 0; i < whole.length; i++) {
      const away = out[whole[i]] - origins[i];
      const steps = Math.floor(Math.abs(away) + draw);
      out[whole[i]] = origins[i] + (2 * Number(away >= 0) - 1) * steps;
    }
  };
}
