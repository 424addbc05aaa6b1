import type { InferenceSession, Tensor } from "onnxruntime-node";
import { sum } from "../arrays.ts";
import { loadKernel } from "../kernels/load.ts";
import { createSession, onnxRuntime } from "../onnx/runtime.ts";
import type { Program } from "./compile.ts";
import { cellCount } from "./trace/expression.ts";

const PAGE_BYTES = 65_536;
const IDLE_WORKSPACES = 8;
const IDLE_BYTES = 2 ** 28;
/** Arrays start on a cache line, and can be read in whole vectors. */
export const LINE_FLOATS = 16;

export type AdamKernel = (...numbers: number[]) => void;

const idle: Workspace[] = [];

export function padded(floatCount: number): number {
  return Math.ceil(floatCount / LINE_FLOATS) * LINE_FLOATS;
}

/** One thread's sessions for a program, and memory that both they and the optimiser work on in place. */
export class Workspace {
  readonly #program: Program;
  readonly #memory = new WebAssembly.Memory({ initial: 1 });
  readonly #sessions = new Map<string, InferenceSession>();
  readonly adam = loadKernel<{ adam: AdamKernel }>("adam", this.#memory).adam;

  private constructor(program: Program) {
    this.#program = program;
  }

  /** Lends a workspace. Recent ones are kept, since opening a session takes longer than a small fit. */
  static async use<T>(program: Program, work: (workspace: Workspace) => Promise<T>): Promise<T> {
    const found = idle.findIndex((workspace) => workspace.#program.key === program.key);
    const workspace = found < 0 ? new Workspace(program) : idle.splice(found, 1)[0];
    try {
      return await work(workspace);
    } finally {
      idle.unshift(workspace);
      for (const evicted of idle.splice(Workspace.#keptCount())) {
        for (const session of evicted.#sessions.values()) await session.release();
      }
    }
  }

  /** The latest is always kept, since its fit may go on. */
  static #keptCount(): number {
    let count = Math.min(idle.length, IDLE_WORKSPACES);
    while (count > 1 && sum(idle.slice(0, count).map((kept) => kept.#memory.buffer.byteLength)) > IDLE_BYTES) count--;
    return count;
  }

  async session(graph: "gradientGraph" | "scoreGraph"): Promise<InferenceSession> {
    const session = this.#sessions.get(graph) ?? (await createSession(this.#program[graph]));
    this.#sessions.set(graph, session);
    return session;
  }

  /** Uncleared arrays of the given lengths, in place of any handed out before. */
  arrays<Name extends string>(lengths: Record<Name, number>): Record<Name, Float32Array> {
    let usedBytes = 0;
    const places = Object.entries<number>(lengths).map(([name, length]) => {
      const byteOffset = usedBytes;
      usedBytes += padded(length) * Float32Array.BYTES_PER_ELEMENT;
      return { name, byteOffset, length };
    });
    const missingBytes = usedBytes - this.#memory.buffer.byteLength;
    if (missingBytes > 0) this.#memory.grow(Math.ceil(missingBytes / PAGE_BYTES));
    const { buffer } = this.#memory;
    const views = places.map(({ name, byteOffset, length }) => [name, new Float32Array(buffer, byteOffset, length)]);
    return Object.fromEntries(views) as Record<Name, Float32Array>;
  }
}

let runtime: ReturnType<typeof onnxRuntime> | undefined;

/** A tensor that is the first cells of an array, not a copy of them. */
export function tensorOver(cells: Float32Array, shape: number[]): Tensor {
  runtime ??= onnxRuntime();
  return new runtime.Tensor("float32", cells.subarray(0, cellCount(shape)), shape);
}
