import type { Limits } from "../../limits.ts";
import { Problem } from "../../problem.ts";
import type { Workspace } from "../duckdb.ts";
import type { ColumnValues } from "../stored/append.ts";

export interface Upload {
  path: string;
  /** The caller's name for the file. */
  name: string;
}

/** What a format's reader works on. */
export interface Source extends Upload {
  sizeBytes: number;
  limits: Limits;
  workspace: Workspace;
}

/** `count` runs of `length` cells, which start `stride` cells apart in an array's memory order. */
export interface Runs {
  first: number;
  length: number;
  stride: number;
  count: number;
}

/** Reads runs of an array's cells into one list, which the next call may overwrite. */
export type Cells = (runs: Runs) => ColumnValues;

/** An array in a file, as its header describes it. Nothing is unpacked or allocated before `open`. */
export interface Variable {
  /** Empty for the one array of an .npy file. */
  name: string;
  shape: number[];
  /** Whether the first axis varies fastest in memory, as in Fortran and MATLAB. */
  columnMajor: boolean;
  unpackedBytes: number;
  /** Why it cannot be read, as the rest of a sentence: "holds complex numbers. Save …". */
  refusal?: string;
  open(): Promise<Cells>;
}

/** Choosing among variables compares every pair of them. */
const MAX_VARIABLES = 2000;

export const COMPLEX = "holds complex numbers. Save their real and imaginary parts, or their magnitudes, as columns.";

export function refused(name: string, shape: number[], refusal: string): Variable {
  const open = (): Promise<Cells> => Promise.reject(new Error("A refused variable was opened."));
  return { name, shape, columnMajor: false, unpackedBytes: 0, refusal, open };
}

export function cellCount(shape: number[]): number {
  return shape.includes(0) ? 0 : shape.reduce((count, length) => count * length, 1);
}

export function damaged({ name }: Upload, cause: string): Problem {
  return new Problem("UNREADABLE_FILE", `${name} is cut short or damaged: ${cause}. Save or copy it again.`);
}

export function checkVariableCount({ name }: Upload, count: number): void {
  if (count <= MAX_VARIABLES) return;
  const detail = `${name} holds more than ${MAX_VARIABLES} arrays. Save the features and labels in a file of their own.`;
  throw new Problem("LIMIT_EXCEEDED", detail);
}

/** Guards what has to be in memory at once. */
export function checkMemory({ name, workspace }: Source, what: string, bytes: number): void {
  const mostBytes = Math.min(2 ** 31 - 1, workspace.memoryBytes / 2);
  if (bytes <= mostBytes) return;
  const sizes = `${Math.ceil(bytes / 2 ** 20)} MiB of memory, and ${Math.floor(mostBytes / 2 ** 20)} MiB are allowed`;
  throw new Problem("LIMIT_EXCEEDED", `In ${name}, ${what} needs ${sizes}. Save the data as Parquet or CSV.`);
}
