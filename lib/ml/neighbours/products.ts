import { Graph } from "../onnx/graph.ts";
import { createSession, freeNow, onnxRuntime } from "../onnx/runtime.ts";
import { TILE_POINTS, TILE_QUERIES } from "./layout.ts";
import type { Desk } from "./workspace.ts";

let session: ReturnType<typeof createSession> | undefined;

function productSession(): ReturnType<typeof createSession> {
  if (session) return session;
  const graph = new Graph();
  const inputs = [graph.input("queries", ["queries", "width"]), graph.input("points", ["points", "width"])];
  graph.output("products", graph.node("Gemm", inputs, { transB: 1 }), ["queries", "points"]);
  session = createSession(graph.serialise());
  return session;
}

/** What one query costs against all points by matrix products, in the units of the kernel's `searchTree`. */
export function productWork({ layout }: Desk, storedPoints: number): number {
  return storedPoints * (layout.sizes.numericWidth / 24 + 1);
}

/** Offers every stored point to the lists of up to `TILE_QUERIES` query points, which have been begun. */
export type ProductScan = (queries: number[], lists: number[]) => Promise<void>;

/** ONNX Runtime cannot use shared memory, so each tile is copied out, and its products are copied back. */
export function productScan(desk: Desk, storedPoints: number): ProductScan {
  const { kernel, layout, buffer } = desk;
  const { numericWidth, codeWidth } = layout.sizes;
  const width = numericWidth + codeWidth;
  const { Tensor } = onnxRuntime();
  const bodies = new Float32Array(buffer, layout.shared.bodies, layout.points * width);
  const sharedProducts = new Float32Array(buffer, desk.own.products, TILE_QUERIES * TILE_POINTS);
  // A query's codes stay zero here, which keeps codes out of the products.
  const queryCells = new Float32Array(TILE_QUERIES * width);
  const pointCells = new Float32Array(TILE_POINTS * width);
  const tensorOf = (cells: Float32Array, count: number) => new Tensor(cells.subarray(0, count * width), [count, width]);

  return async (queries, lists) => {
    const running = await productSession();
    queries.forEach((point, i) =>
      queryCells.set(bodies.subarray(point * width, point * width + numericWidth), i * width),
    );
    for (let first = 0; first < storedPoints; first += TILE_POINTS) {
      const count = Math.min(TILE_POINTS, storedPoints - first);
      pointCells.set(bodies.subarray(first * width, (first + count) * width));
      const { products } = await running.run({
        queries: tensorOf(queryCells, queries.length),
        points: tensorOf(pointCells, count),
      });
      const cells = products.data as Float32Array;
      sharedProducts.set(cells);
      freeNow([products]);
      for (let i = 0; i < lists.length; i++) kernel.scanProducts(lists[i], i * count, first, count);
    }
  };
}
