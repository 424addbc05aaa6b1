import { gather, range } from "../../arrays.ts";
import { nearest } from "../../neighbours/search.ts";
import type { Threads } from "../../parallel/threads.ts";
import type { NumericEncoding } from "../../table/encoding.ts";
import { type Rows, rowCount } from "../../table/rows.ts";
import { categoryCodes, columnsOfType, deviations, MISSING_CODE } from "../columns.ts";
import { pointRows } from "../points.ts";
import { indexOfEach } from "../positions.ts";
import type { Shortfall } from "./oversampler.ts";

/** The positions of the k nearest rows in `among` to each row in `of`, which is a subset of it. */
export type PartnerFinder = (shortfall: Shortfall, of: Int32Array, among: Int32Array) => Promise<Int32Array>;

/** Searches by the distance that suits the columns: that of SMOTE, SMOTE-NC or SMOTE-N (Chawla et al. 2002). */
export function partnerFinder(rows: Rows, threads: Threads): PartnerFinder {
  const numeric = columnsOfType(rows, "numeric");
  if (numeric.length === 0) return valueDifferenceFinder(rows, threads);
  const isMixed = numeric.length < rows.encoding.length;
  return async ({ k, members }, of, among) => {
    const mismatch = isMixed ? typicalDeviation(rows, members, numeric) ** 2 : undefined;
    return (await nearest({ rows, k, of, among, mismatch }, threads)).positions;
  };
}

/** The median deviation within the class, as distances see it. It is never 0, under which categories would not count. */
function typicalDeviation(rows: Rows, members: Int32Array, numeric: Int32Array): number {
  const units = Array.from(numeric, (j) => (rows.encoding[j] as NumericEncoding).unit);
  const sorted = deviations(rows, members, numeric)
    .map((deviation, c) => deviation / units[c])
    .sort();
  const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  return median || (sorted.find((deviation) => deviation > 0) ?? 1);
}

/**
 * The value difference metric: a category stands for the class shares among its rows. Shares are compared by Euclidean
 * distance (Wilson and Martinez 1997), which for two classes orders neighbours as the paper's L1 distance does.
 */
function valueDifferenceFinder(rows: Rows, threads: Threads): PartnerFinder {
  const { features, classes } = rows.table;
  const { labels } = rows.recipe;
  const codes = categoryCodes(rows, range(rowCount(rows)), range(features.length));
  // With two classes, one share tells the other.
  const depth = classes.names.length === 2 ? 1 : classes.names.length;
  const shares = features.map(({ categories }, j) => {
    const totals = new Int32Array(categories.length + 1);
    const counts = new Float64Array(totals.length * depth);
    for (let i = 0; i < labels.length; i++) {
      const slot = codes[i * features.length + j] - MISSING_CODE;
      totals[slot]++;
      if (labels[i] < depth) counts[slot * depth + labels[i]]++;
    }
    return counts.map((count, at) => count / totals[Math.floor(at / depth)]);
  });
  return async ({ k }, of, among) => {
    const points = pointRows(among.length, features.length * depth, (point, out, offset) => {
      for (let j = 0; j < features.length; j++) {
        const slot = codes[among[point] * features.length + j] - MISSING_CODE;
        for (let c = 0; c < depth; c++) out[offset + j * depth + c] = shares[j][slot * depth + c];
      }
    });
    const queries = gather(indexOfEach(labels.length, among), of);
    return gather(among, (await nearest({ rows: points, k, of: queries }, threads)).positions);
  };
}
