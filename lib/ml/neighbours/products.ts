import { roundUp } from "../kernels/memory.ts";
import { Graph } from "../onnx/graph.ts";
import { createSession, freeNow, onnxRuntime } from "../onnx/runtime.ts";
import { TILE_POINTS, TILE_QUERIES } from "./layout.ts";
import type { Desk } from "./workspace.ts";

/** As in the kernel's `beginPeaks`. */
const GROUP_POINTS = 16;

let session: ReturnType<typeof createSession> | undefined;

/** Copying every product out of ONNX Runtime would cost as much as computing it, so only each group's largest leaves. */
function peakSession(): ReturnType<typeof createSession> {
  if (session) return session;
  const graph = new Graph();
  const factors = [graph.input("queries", ["queries", "width"]), graph.input("points", ["points", "width"])];
  const products = graph.node("Gemm", [...factors, graph.input("offsets", ["points"])], { transB: 1 });
  const grouped = graph.node("Reshape", [products, graph.integers([0, GROUP_POINTS, -1])]);
  const peaks = graph.node("ReduceMax", [grouped, graph.integers([1])], { keepdims: 0 });
  graph.output("peaks", peaks, ["queries", "groups"]);
  session = createSession(graph.serialise());
  return session;
}

/** What one query costs against all points by matrix products, in the units of the kernel's `searchTree`. */
export function productWork({ layout }: Desk, storedPoints: number): number {
  return storedPoints * (layout.sizes.numericWidth / 24 + 0.5);
}

/** Offers every stored point to the lists of up to `TILE_QUERIES` query points, which have been begun. */
export type ProductScan = (queries: number[], lists: number[]) => Promise<void>;

/** ONNX Runtime cannot use shared memory, so each tile is copied out, and its peaks are copied back. */
export function productScan(desk: Desk, storedPoints: number): ProductScan {
  const { kernel, layout, buffer } = desk;
  const { numericWidth, codeWidth } = layout.sizes;
  const width = numericWidth + codeWidth;
  const { Tensor } = onnxRuntime();
  const bodies = new Float32Array(buffer, layout.shared.bodies, layout.points * width);
  const halfSquares = new Float32Array(buffer, layout.shared.halfSquares, storedPoints);
  const sharedPeaks = new Float32Array(buffer, desk.own.products, TILE_QUERIES * TILE_POINTS);
  const groups = roundUp(storedPoints / Math.ceil(storedPoints / TILE_POINTS) / GROUP_POINTS, 4);
  const tilePoints = groups * GROUP_POINTS;
  // A query's codes stay zero here, which keeps codes out of the products.
  const queryCells = new Float32Array(TILE_QUERIES * width);
  const [pointCells, offsets] = [new Float32Array(tilePoints * width), new Float32Array(tilePoints)];
  const tile = { points: new Tensor(pointCells, [tilePoints, width]), offsets: new Tensor(offsets) };

  const loadTile = (first: number): void => {
    const count = Math.min(tilePoints, storedPoints - first);
    pointCells.set(bodies.subarray(first * width, (first + count) * width));
    for (let i = 0; i < count; i++) offsets[i] = -halfSquares[first + i];
    offsets.fill(-Infinity, count);
  };

  return async (points, lists) => {
    const running = await peakSession();
    points.forEach((point, i) =>
      queryCells.set(bodies.subarray(point * width, point * width + numericWidth), i * width),
    );
    const queries = new Tensor(queryCells.subarray(0, points.length * width), [points.length, width]);
    // The peaks of as many tiles as a group has points fill the room of one tile's products.
    for (let first = 0; first < storedPoints; first += GROUP_POINTS * tilePoints) {
      const tiles = Math.min(GROUP_POINTS, Math.ceil((storedPoints - first) / tilePoints));
      for (let t = 0; t < tiles; t++) {
        loadTile(first + t * tilePoints);
        const { peaks } = await running.run({ queries, ...tile });
        sharedPeaks.set(peaks.data as Float32Array, t * points.length * groups);
        freeNow([peaks]);
      }
      kernel.beginPeaks(groups, tiles, points.length, first, storedPoints);
      for (let i = 0; i < lists.length; i++) kernel.scanPeaks(lists[i], i);
    }
  };
}
