import type { Matrix } from "./matrix.ts";

export interface Feature {
  name: string;
  type: "numeric" | "categorical";
  /** A numeric column of whole numbers, which synthetic rows keep whole. */
  whole: boolean;
  /** A categorical column's values, by code. */
  categories: string[];
}

/** The classes of a task. */
export interface Classes {
  /** Names by class index. */
  names: string[];
  /** In a two-class task, the index of the class that precision, recall and ratio targets refer to. */
  positive?: number;
}

/** Labelled rows in the dataset's own units. It is plain data on shared memory, and never changes. */
export interface Table {
  features: Feature[];
  /** One column for each feature: a number or a category code, and NaN where the value is missing. */
  values: Matrix;
  classes: Classes;
  /** The class index of each row. */
  labels: Int32Array;
  /** The 0-based place of each row in its dataset. */
  source: Int32Array;
}
