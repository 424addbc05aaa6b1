import { positionsByClass, sum } from "../../arrays.ts";
import type { Context } from "../../context.ts";
import { encodedWidth } from "../../table/encoding.ts";
import { type Rows, rowCount } from "../../table/rows.ts";
import { centredEncoder } from "../centred-encoder.ts";
import { concatenate } from "../positions.ts";
import { loadPoints } from "./rbf.ts";
import { solveMargin } from "./solver.ts";
import { createOptimiser } from "./working-set.ts";

/**
 * The support vectors of each of the given classes, in one-versus-one SVMs with an RBF kernel. Pairs that involve none
 * of those classes are not fitted.
 */
export async function supportVectors(
  rows: Rows,
  labels: number[],
  cost: number,
  context: Context,
): Promise<Int32Array[]> {
  const members = positionsByClass(rows.recipe.labels, rows.table.classes.names.length);
  const present = [...members.keys()].filter((label) => members[label].length > 0);
  const pairs = labels.flatMap((a) =>
    present.filter((b) => b > a || !labels.includes(b)).map((b) => [members[a], members[b]]),
  );
  const gamma = gammaOf(rows);
  const optimise = createOptimiser();
  const isSupport = new Uint8Array(rowCount(rows));
  let allConverged = true;
  for (const pair of pairs) {
    const positions = concatenate(pair);
    const margin = { points: loadPoints(rows, positions, gamma), firstCount: pair[0].length, cost };
    const { coefficients, converged } = await solveMargin(margin, optimise, context.threads);
    for (let i = 0; i < positions.length; i++) if (coefficients[i] !== 0) isSupport[positions[i]] = 1;
    allConverged &&= converged;
  }
  if (!allConverged) context.warn("The SVM of svmSmote stopped before it converged; a lower cost makes it easier.");
  return labels.map((label) => members[label].filter((position) => isSupport[position] === 1));
}

/** 1 / (columns × the variance of all inputs taken together), which scikit-learn calls `scale`. */
function gammaOf(rows: Rows): number {
  const encode = centredEncoder(rows);
  const count = rowCount(rows);
  const row = new Float32Array(encodedWidth(rows.encoding));
  const totals = new Float64Array(row.length);
  let squares = 0;
  for (let position = 0; position < count; position++) {
    encode(position, row, 0);
    for (let j = 0; j < row.length; j++) {
      totals[j] += row[j];
      squares += row[j] * row[j];
    }
  }
  const withinColumns = squares / count - sum(totals.map((total) => (total / count) ** 2));
  // What centring took off each number, which come first among the inputs.
  const centres = rows.encoding.flatMap((column) =>
    column.type === "numeric" ? (column.fill - column.offset) / column.unit : [],
  );
  const means = totals.map((total, j) => total / count + (centres[j] ?? 0));
  const overall = sum(means) / means.length;
  const spread = withinColumns + sum(means.map((mean) => (mean - overall) ** 2));
  return spread > 0 ? 1 / spread : 1;
}
