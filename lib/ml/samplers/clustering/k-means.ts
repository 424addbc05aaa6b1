import { sharedInts } from "../../arrays.ts";
import { returnMemory } from "../../kernels/memory.ts";
import { type Chunks, chunkCount, createChunks, takeChunks } from "../../parallel/chunks.ts";
import type { Threads } from "../../parallel/threads.ts";
import type { Random } from "../../random.ts";
import { encodedWidth } from "../../table/encoding.ts";
import { type Rows, rowCount } from "../../table/rows.ts";
import { centredEncoder } from "../centred-encoder.ts";
import { CHUNK_POINTS, proposeMoves } from "./passes.ts";
import { seedCentres } from "./seeding.ts";
import { createWorkspace, openWorkspace, unassign } from "./workspace.ts";

const MAX_PASSES = 100;
/** Passes stop once one takes less than this share off the sum of squares. */
const TOLERANCE = 1e-3;
const CHUNKS_PER_THREAD = 32;

export interface Clustering {
  clusterCount: number;
  /** The cluster of each point. None is empty. */
  clusters: Int32Array;
  /** For each cluster, the point in it that is nearest to its centre. */
  medoids: Int32Array;
  /** In the kernel's layout. */
  centres: Float32Array;
}

/**
 * k-means on the learner's inputs, for at most as many clusters as positions. From k-means++ seeds it moves single
 * points by Hartigan's (1975) rule, which reaches lower sums of squares than Lloyd's and never empties a cluster.
 * Threads look for the moves, and one thread makes them in order. A pass costs points × clusters × columns.
 */
export async function kMeans(
  rows: Rows,
  { positions, clusterCount, random }: { positions: Int32Array; clusterCount: number; random: Random },
  threads: Threads,
): Promise<Clustering> {
  const count = positions.length;
  const workspace = createWorkspace(count, encodedWidth(rows.encoding), clusterCount);
  const { kernel, points, centres, clusters, width } = openWorkspace(workspace);
  const encode = centredEncoder(rows);
  for (let point = 0; point < count; point++) encode(positions[point], points, point * width);

  await seedCentres(workspace, random, threads);
  for (let point = 0; point < count; point++) kernel.tally(point, clusters[point], 1);
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    kernel.pack(0, clusterCount, true);
    const squares = await proposeMoves(workspace, threads);
    if (kernel.move(0, count) <= TOLERANCE * squares) break;
  }

  const medoids = new Int32Array(clusterCount).fill(-1);
  const least = new Float32Array(clusterCount);
  clusters.forEach((cluster, point) => {
    const distance = kernel.squaredDistance(point, cluster);
    if (medoids[cluster] < 0 || distance < least[cluster]) [medoids[cluster], least[cluster]] = [point, distance];
  });
  const clustering = { clusterCount, clusters: clusters.slice(), medoids, centres: centres.slice() };
  returnMemory(workspace.memory);
  return clustering;
}

interface Labelling extends Pick<Clustering, "centres" | "clusterCount"> {
  rows: Rows;
  chunks: Chunks;
  nearest: Int32Array;
}

/** The nearest centre to every row. Rows pass through in chunks, so there may be any number. */
export async function nearestCentres(rows: Rows, clustering: Clustering, threads: Threads): Promise<Int32Array> {
  const { centres, clusterCount } = clustering;
  const chunks = createChunks(rowCount(rows), CHUNK_POINTS);
  const nearest = sharedInts(rowCount(rows));
  const most = Math.floor(chunkCount(chunks) / CHUNKS_PER_THREAD);
  const task = { moduleUrl: import.meta.url, work: labelChunks };
  await threads.run(task, { rows, centres, clusterCount, chunks, nearest }, most);
  return nearest;
}

export function labelChunks({ rows, centres, clusterCount, chunks, nearest }: Labelling): void {
  const open = openWorkspace(createWorkspace(chunks.size, encodedWidth(rows.encoding), clusterCount));
  const { kernel, points, clusters, width } = open;
  const encode = centredEncoder(rows);
  open.centres.set(centres);
  kernel.pack(0, clusterCount, false);
  for (const [from, to] of takeChunks(chunks)) {
    for (let position = from; position < to; position++) encode(position, points, (position - from) * width);
    unassign(open);
    kernel.assign(0, to - from, 0, clusterCount);
    for (let position = from; position < to; position++) nearest[position] = Math.max(0, clusters[position - from]);
  }
  returnMemory(open.memory);
}
