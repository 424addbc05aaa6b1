import { range, sharedInts } from "#lib/ml/arrays";
import { Threads } from "#lib/ml/parallel/threads";
import { seededRandom } from "#lib/ml/random";
import { blockOf, createMatrix, offsetOf } from "#lib/ml/table/matrix";
import { rowReader } from "#lib/ml/table/rows";

/** A table from plain rows: a column that holds a string is categorical, and null is missing. Classes are sorted. */
export function tableOf(cells: (number | string | null)[][], labels: (string | number)[], { whole = false } = {}) {
  const features = cells[0].map((_, j) => {
    const categories = [...new Set(cells.map((row) => row[j]).filter((cell) => typeof cell === "string"))].sort();
    const type = categories.length > 0 ? ("categorical" as const) : ("numeric" as const);
    return { name: `x${j}`, type, whole: whole && type === "numeric", categories };
  });
  const codes = features.map(({ categories }) => new Map(categories.map((category, code) => [category, code])));
  const values = createMatrix(cells.length, features.length);
  cells.forEach((row, i) => {
    const coded = row.map((cell, j) => (typeof cell === "string" ? codes[j].get(cell)! : (cell ?? NaN)));
    blockOf(values, i).set(coded, offsetOf(values, i));
  });
  const names = [...new Set(labels.map(String))].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const classIndices = sharedInts(labels.length);
  classIndices.set(labels.map((label) => names.indexOf(String(label))));
  const firstIsRarer = classIndices.filter((label) => label === 0).length < labels.length / 2;
  const positive = names.length === 2 ? (firstIsRarer ? 0 : 1) : undefined;
  return { features, values, classes: { names, positive }, labels: classIndices, source: range(cells.length) };
}

export function gaussian(random: () => number) {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

/** Gaussian classes of the given sizes, whose centres lie `gap` apart along the first column. */
export function blobs(counts: number[], columns: number, { gap = 1.5, seed = 1 } = {}) {
  const random = seededRandom(seed);
  const labels = counts.flatMap((count, label) => Array.from({ length: count }, () => label));
  const cells = labels.map((label) =>
    Array.from({ length: columns }, (_, j) => gaussian(random) + (j === 0 ? label * gap : 0)),
  );
  return { cells, labels };
}

export function cellsOf(rows) {
  const read = rowReader(rows);
  const row = new Float64Array(rows.table.features.length);
  return Array.from(rows.recipe.ids, (_, position) => {
    read(position, row);
    return Array.from(row);
  });
}

const threadsByCount = new Map<number, Threads>();

/** A context that collects its warnings. */
export function contextOf({ seed = 1, threads = 1, inner = false } = {}) {
  if (!threadsByCount.has(threads)) threadsByCount.set(threads, Threads.fixed(threads));
  const warnings: string[] = [];
  const warn = (message: string) => void warnings.push(message);
  return { seed, threads: threadsByCount.get(threads)!, inner, warnings, warn };
}
