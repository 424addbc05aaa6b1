import type { Rows } from "./rows.ts";

/** For each position of a recipe, rows of its table. */
export interface Lineage {
  /** The row itself, or for a made row the one at the root of its chain of parents. */
  parent: Int32Array;
  /** The root of a made row's partner, and −1 for an original row. */
  partner: Int32Array;
}

/** One pass over the made rows is enough, since each comes after its parent and its partner. */
export function lineageOf({ table, recipe }: Pick<Rows, "table" | "recipe">): Lineage {
  const originals = table.values.rows;
  const madeCount = recipe.made.reduce((count, { parent }) => count + parent.length, 0);
  const parentRoots = new Int32Array(madeCount);
  const partnerRoots = new Int32Array(madeCount);
  const rootOf = (id: number): number => (id < originals ? id : parentRoots[id - originals]);

  let row = 0;
  for (const { parent, partner } of recipe.made) {
    for (let i = 0; i < parent.length; i++, row++) {
      parentRoots[row] = rootOf(parent[i]);
      partnerRoots[row] = rootOf(partner[i]);
    }
  }
  return {
    parent: recipe.ids.map(rootOf),
    partner: recipe.ids.map((id) => (id < originals ? -1 : partnerRoots[id - originals])),
  };
}
