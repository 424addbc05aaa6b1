/**
 * A resample as instructions, not as a copy. Rows have ids: the table's rows come first, then those that steps made,
 * in the order of `made`.
 */
export interface Recipe {
  /** The id of the row at each position. */
  ids: Int32Array;
  /** The class index of the row at each position. */
  labels: Int32Array;
  made: MadeRows[];
}

/** The rows that one step made. Row i is parent + gap × (partner − parent), except in `storedColumns`. */
export interface MadeRows {
  /** Row ids, which may be those of rows made earlier. */
  parent: Int32Array;
  partner: Int32Array;
  gap: Float32Array;
  /** Columns that are no interpolation, such as voted categories or centroids, and their values, row-major. */
  storedColumns: Int32Array;
  stored: Float64Array;
}
