import { sharedDoubles, sum } from "../../arrays.ts";
import { collectSoon } from "../../kernels/memory.ts";
import { type Chunks, chunkCount, createChunks, takeChunks } from "../../parallel/chunks.ts";
import type { Seat, Threads } from "../../parallel/threads.ts";
import { openWorkspace, type Workspace } from "./workspace.ts";

/** A multiple of the four points that the kernel takes at once. */
export const CHUNK_POINTS = 512;
/** About a millisecond of multiplications, below which another thread is not worth waking. */
const PRODUCTS_PER_THREAD = 2 ** 24;

interface Pass {
  workspace: Workspace;
  chunks: Chunks;
  /** The centres to `assign` points to. Without them, the pass is `propose`. */
  newCentres?: [from: number, to: number];
  /** The sum of squares of each chunk. */
  squares: Float64Array;
}

/** Gives each point to the nearest of the new centres, if that is nearer than its own. */
export async function assignPoints(workspace: Workspace, from: number, to: number, threads: Threads): Promise<void> {
  await runPass(workspace, [from, to], threads);
}

/** Finds each point's best move, and returns the sum of squares before any is made. */
export function proposeMoves(workspace: Workspace, threads: Threads): Promise<number> {
  return runPass(workspace, undefined, threads);
}

async function runPass(workspace: Workspace, newCentres: Pass["newCentres"], threads: Threads): Promise<number> {
  const { pointCount, centreCount, width } = workspace;
  const chunks = createChunks(pointCount, CHUNK_POINTS);
  const squares = sharedDoubles(chunkCount(chunks));
  const [from, to] = newCentres ?? [0, centreCount];
  const most = Math.min(squares.length, Math.floor((pointCount * (to - from) * width) / PRODUCTS_PER_THREAD));
  await threads.run(
    { moduleUrl: import.meta.url, work: passOverChunks },
    { workspace, chunks, newCentres, squares },
    most,
  );
  return sum(squares);
}

export function passOverChunks({ workspace, chunks, newCentres, squares }: Pass, seat: Seat): void {
  if (seat.index > 0) collectSoon();
  const { kernel, centreCount } = openWorkspace(workspace);
  for (const [from, to] of takeChunks(chunks)) {
    if (newCentres) kernel.assign(from, to, ...newCentres);
    else squares[from / CHUNK_POINTS] = kernel.propose(from, to, centreCount);
  }
}
