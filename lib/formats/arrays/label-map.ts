import { Problem } from "../../problem.ts";
import { describe, type Listing, looksLikeLabels } from "./choose.ts";
import type { RowCursor } from "./rows.ts";
import type { Variable } from "./variable.ts";

const SHORTEST_SIDE = 16;
const SAMPLE_CELLS = 2 ** 18;
const LARGEST_CLASS = 255;

/** A table of small integers has them scattered, where a map has patches of one value in both directions. */
function hasPatches({ shape: [height, width] }: Variable, cursor: RowCursor): boolean {
  const columns = cursor.take(Math.min(height, Math.ceil(SAMPLE_CELLS / width)));
  const [counts, inPatches] = [0, 1].map(() => new Int32Array(LARGEST_CLASS + 1));
  for (let j = 1; j < width; j++) {
    for (let i = 1; i < columns[j].length; i++) {
      const [cell, value] = [columns[j][i], Number(columns[j][i])];
      if (!Number.isInteger(value) || value < 0 || value > LARGEST_CLASS) return false;
      counts[value]++;
      if (cell === columns[j][i - 1] && cell === columns[j - 1][i]) inPatches[value]++;
    }
  }
  // The commonest value is the background, and is mostly next to itself in a table too.
  const background = counts.indexOf(Math.max(...counts));
  const others = (byValue: Int32Array): number => byValue.reduce((sum, count) => sum + count) - byValue[background];
  return counts.filter(Boolean).length > 2 && others(inPatches) > others(counts) / 2;
}

/** For a matrix that comes with no labels and no `label`. It uses up the cursor's first rows. */
export function refuseLabelMap(matrix: Variable, file: Listing, cursor: RowCursor): void {
  if (matrix.shape.length < 2 || Math.min(...matrix.shape) < SHORTEST_SIDE) return;
  if (!(looksLikeLabels(matrix) || hasPatches(matrix, cursor))) return;
  const detail =
    `${describe(matrix, file)} looks like a scene's label map. Send the scene's cube as \`file\` and this file as ` +
    `\`labels\`. If it is a table, name its label column, such as c${matrix.shape[1]}, in \`label\`.`;
  throw new Problem("AMBIGUOUS_FILE", detail, "options.label");
}
