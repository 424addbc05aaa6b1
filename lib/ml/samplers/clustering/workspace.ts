import { Problem } from "../../../problem.ts";
import { loadKernel } from "../../kernels/load.ts";
import { MOST_BYTES, roundUp, takeMemory } from "../../kernels/memory.ts";

/** Room for the kernel's own data. */
const FIRST_ADDRESS = 2 ** 16;

/** See `kernels/assembly/k-means.shared.ts`. */
export interface Kernel {
  bind(width: number, ...addresses: number[]): void;
  squaredDistance(point: number, centre: number): number;
  pack(from: number, to: number, bySize: boolean): void;
  assign(from: number, to: number, fromCentre: number, toCentre: number): void;
  propose(from: number, to: number, centreCount: number): number;
  tally(point: number, cluster: number, change: number): void;
  move(from: number, to: number): number;
}

type Part = "points" | "clusters" | "distances" | "rivals" | "centres" | "sums" | "sizes" | "panels";

/** The memory of one clustering, which other threads can open too. */
export interface Workspace {
  memory: WebAssembly.Memory;
  at: Record<Part, number>;
  pointCount: number;
  centreCount: number;
  /** Numbers a point, padding included. */
  width: number;
}

export interface OpenWorkspace extends Workspace {
  kernel: Kernel;
  points: Float32Array;
  centres: Float32Array;
  clusters: Int32Array;
  distances: Float32Array;
}

export function createWorkspace(pointCount: number, columns: number, centreCount: number): Workspace {
  const width = roundUp(Math.max(1, columns), 4);
  const perPoint = 4 * roundUp(pointCount, 4);
  const perCentre = 4 * roundUp(centreCount, 8);
  const sizes = {
    points: perPoint * width,
    clusters: perPoint,
    distances: perPoint,
    rivals: perPoint,
    centres: perCentre * width,
    sums: 2 * perCentre * width,
    sizes: perCentre,
    panels: perCentre * (width + 2),
  };
  const at = { ...sizes };
  let end = FIRST_ADDRESS;
  for (const part of Object.keys(sizes) as Part[]) [at[part], end] = [end, end + roundUp(sizes[part], 64)];
  if (end > MOST_BYTES) {
    const need = `Clustering ${pointCount} rows of ${columns} numbers needs ${(end / 2 ** 30).toFixed(1)} GiB in one piece`;
    throw new Problem("LIMIT_EXCEEDED", `${need}, and can have 4; put rus before it to cut the largest classes.`);
  }
  const memory = takeMemory(end);
  new Float64Array(memory.buffer, 0, end / 8).fill(0, FIRST_ADDRESS / 8);
  return { memory, at, pointCount, centreCount, width };
}

export function openWorkspace(workspace: Workspace): OpenWorkspace {
  const { memory, at, pointCount, centreCount, width } = workspace;
  const kernel = loadKernel<Kernel>("k-means", memory);
  kernel.bind(width, at.points, at.clusters, at.distances, at.rivals, at.centres, at.sums, at.sizes, at.panels);
  return {
    ...workspace,
    kernel,
    points: new Float32Array(memory.buffer, at.points, pointCount * width),
    centres: new Float32Array(memory.buffer, at.centres, centreCount * width),
    clusters: new Int32Array(memory.buffer, at.clusters, pointCount),
    distances: new Float32Array(memory.buffer, at.distances, pointCount),
  };
}

/** Leaves every point without a cluster, so that `assign` gives it the nearest. */
export function unassign({ clusters, distances }: OpenWorkspace): void {
  clusters.fill(-1);
  distances.fill(Infinity);
}
