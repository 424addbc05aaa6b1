import { z } from "zod";
import { gather, positionsByClass, range, sharedDoubles } from "../../arrays.ts";
import { type Rows, rowReader } from "../../table/rows.ts";
import { type Clustering, kMeans } from "../clustering/k-means.ts";
import { columnsOfType } from "../columns.ts";
import { type NewRows, withNewRows } from "../new-rows.ts";
import { target } from "../parameters.ts";
import { defineUndersampler, keepOnly } from "./undersampler.ts";

/**
 * Lin et al. (2017). Costs one k-means for each class, with a cluster for each row kept. The row that stands for a
 * centre comes from its own cluster, so that none is kept twice.
 */
export const clusterCentroids = defineUndersampler({
  kind: "clusterCentroids",
  summary: "Replaces a class by the centres of its k-means clusters.",
  version: 1,
  parameters: z.strictObject({
    representative: z
      .enum(["centroid", "nearestRow"])
      .default("centroid")
      .describe("What stands for a cluster: its centre as a new row, or its row nearest to the centre."),
    target,
  }),
  async shrink(rows, surpluses, { representative }, { threads }) {
    const batches: NewRows[] = [];
    for (const { label, members, wanted, random } of surpluses) {
      const clustering = await kMeans(rows, { positions: members, clusterCount: wanted, random }, threads);
      const stored = representative === "centroid" ? centroids(rows, members, clustering) : undefined;
      batches.push({ label, parents: gather(members, clustering.medoids), stored });
    }
    if (representative === "centroid") {
      return keepOnly(withNewRows(rows, batches, range(rows.encoding.length)), surpluses, []);
    }
    const medoids = batches.map(({ parents }) => parents);
    return keepOnly(rows, surpluses, medoids);
  },
});

/** In the table's units: each cluster's mean of the numbers present, and its most common category, which may be a gap. */
function centroids(rows: Rows, members: Int32Array, { clusters, clusterCount }: Clustering): Float64Array {
  const width = rows.encoding.length;
  const [numeric, categorical] = [columnsOfType(rows, "numeric"), columnsOfType(rows, "categorical")];
  const read = rowReader(rows);
  const row = new Float64Array(width);
  const stored = sharedDoubles(clusterCount * width);
  const counts = new Int32Array(width);
  positionsByClass(clusters, clusterCount).forEach((points, cluster) => {
    const centroid = stored.subarray(cluster * width, (cluster + 1) * width).fill(NaN);
    const tallies = Array.from(categorical, () => new Map<number, number>());
    counts.fill(0);
    for (const point of points) {
      read(members[point], row);
      for (let c = 0; c < numeric.length; c++) {
        const j = numeric[c];
        if (Number.isNaN(row[j])) continue;
        centroid[j] = counts[j]++ === 0 ? row[j] : centroid[j] + (row[j] - centroid[j]) / counts[j];
      }
      for (let c = 0; c < categorical.length; c++) {
        const j = categorical[c];
        const votes = (tallies[c].get(row[j]) ?? 0) + 1;
        tallies[c].set(row[j], votes);
        if (votes > counts[j]) [centroid[j], counts[j]] = [row[j], votes];
      }
    }
  });
  return stored;
}
