import { positionsByClass, sharedInts } from "../../arrays.ts";
import type { Context } from "../../context.ts";
import { type Chunks, createChunks, takeChunks } from "../../parallel/chunks.ts";
import { rowEncoder } from "../../table/encode.ts";
import { encodedWidth } from "../../table/encoding.ts";
import { rowCount, type Rows } from "../../table/rows.ts";
import { concatenate } from "../positions.ts";
import { solveMargin } from "./solver.ts";

interface Fits {
  rows: Rows;
  pairs: Int32Array[][];
  chunks: Chunks;
  cost: number;
  gamma: number;
  /** 1 at each position that is a support vector of some pair. */
  isSupport: Int32Array;
  unconverged: Int32Array;
}

/**
 * The support vectors of each of the given classes, in one-versus-one SVMs with an RBF kernel. Pairs that involve none
 * of those classes are not fitted, and threads share the others.
 */
export async function supportVectors(
  rows: Rows,
  labels: number[],
  cost: number,
  context: Context,
): Promise<Int32Array[]> {
  const members = positionsByClass(rows.recipe.labels, rows.table.classes.names.length);
  const present = [...members.keys()].filter((label) => members[label].length > 0);
  const pairs = labels
    .flatMap((a) => present.filter((b) => b > a || !labels.includes(b)).map((b) => [members[a], members[b]]))
    .sort((a, b) => b[0].length + b[1].length - a[0].length - a[1].length);
  const [isSupport, unconverged] = [sharedInts(rowCount(rows)), sharedInts(1)];
  const fits = {
    rows,
    pairs,
    chunks: createChunks(pairs.length, 1),
    cost,
    gamma: gammaOf(rows),
    isSupport,
    unconverged,
  };
  await context.threads.run({ moduleUrl: import.meta.url, work: fitPairs }, fits, pairs.length);
  if (unconverged[0] > 0)
    context.warn("The SVM of svmSmote stopped before it converged; a lower cost makes it easier.");
  return labels.map((label) => members[label].filter((position) => isSupport[position] === 1));
}

export function fitPairs({ rows, pairs, chunks, cost, gamma, isSupport, unconverged }: Fits): void {
  for (const [pair] of takeChunks(chunks)) {
    const positions = concatenate(pairs[pair]);
    const { coefficients, converged } = solveMargin(rows, {
      positions,
      firstCount: pairs[pair][0].length,
      cost,
      gamma,
    });
    for (let i = 0; i < positions.length; i++) if (coefficients[i] !== 0) isSupport[positions[i]] = 1;
    if (!converged) unconverged[0] = 1;
  }
}

/** 1 / (columns × the variance of all inputs taken together), which scikit-learn calls `scale`. */
function gammaOf(rows: Rows): number {
  const encode = rowEncoder(rows);
  const row = new Float32Array(encodedWidth(rows.encoding));
  let [total, squares] = [0, 0];
  for (let position = 0; position < rowCount(rows); position++) {
    encode(position, row, 0);
    for (let j = 0; j < row.length; j++) {
      total += row[j];
      squares += row[j] * row[j];
    }
  }
  const cells = rowCount(rows) * row.length;
  const variance = squares / cells - (total / cells) ** 2;
  return variance > 0 ? 1 / (row.length * variance) : 1;
}
