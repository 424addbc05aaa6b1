import { sharedDoubles, sharedFloats, sharedInts, sum } from "../arrays.ts";
import { extend, type Rows } from "../table/rows.ts";

/** Rows made for one class: like `MadeRows`, but parents and partners are positions. */
export interface NewRows {
  label: number;
  parents: Int32Array;
  /** Left out, with `gaps`, for rows that are no interpolation. */
  partners?: Int32Array;
  gaps?: Float32Array;
  stored?: Float64Array;
}

/** The rows followed by the new ones, each batch of which holds values for `storedColumns`. */
export function withNewRows(rows: Rows, batches: NewRows[], storedColumns: Int32Array): Rows {
  const count = sum(batches.map(({ parents }) => parents.length));
  if (count === 0) return rows;
  const { ids } = rows.recipe;
  const [parent, partner, gap] = [sharedInts(count), sharedInts(count), sharedFloats(count)];
  // Stored columns can be as large as a table, so a lone batch lends its array.
  const lent = batches.length === 1 ? batches[0].stored : undefined;
  const stored = lent ?? sharedDoubles(count * storedColumns.length);
  const labels = new Int32Array(count);
  let first = 0;
  for (const batch of batches) {
    const { parents, partners = parents } = batch;
    for (let i = 0; i < parents.length; i++) {
      parent[first + i] = ids[parents[i]];
      partner[first + i] = ids[partners[i]];
    }
    if (batch.gaps) gap.set(batch.gaps, first);
    if (batch.stored && !lent) stored.set(batch.stored, first * storedColumns.length);
    labels.fill(batch.label, first, first + parents.length);
    first += parents.length;
  }
  return extend(rows, { parent, partner, gap, storedColumns, stored }, labels);
}
