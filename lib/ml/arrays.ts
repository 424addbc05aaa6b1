interface TypedArrayKind<T> {
  new (buffer: SharedArrayBuffer): T;
  BYTES_PER_ELEMENT: number;
}

function shared<T>(Kind: TypedArrayKind<T>, length: number): T {
  return new Kind(new SharedArrayBuffer(length * Kind.BYTES_PER_ELEMENT));
}

// Arrays that reach other threads without a copy.
export const sharedInts = (length: number): Int32Array => shared<Int32Array>(Int32Array, length);
export const sharedFloats = (length: number): Float32Array => shared<Float32Array>(Float32Array, length);
export const sharedDoubles = (length: number): Float64Array => shared<Float64Array>(Float64Array, length);

/** 0, 1, …, length − 1. */
export function range(length: number): Int32Array {
  const values = sharedInts(length);
  for (let i = 0; i < length; i++) values[i] = i;
  return values;
}

/** `values[positions[i]]` for each i. */
export function gather(values: Int32Array, positions: ArrayLike<number>): Int32Array {
  const gathered = sharedInts(positions.length);
  for (let i = 0; i < positions.length; i++) gathered[i] = values[positions[i]];
  return gathered;
}

/** The positions below `length` that pass the test, ascending. */
export function where(length: number, test: (position: number) => boolean): Int32Array {
  const positions = sharedInts(length);
  let count = 0;
  for (let i = 0; i < length; i++) if (test(i)) positions[count++] = i;
  return positions.subarray(0, count);
}

export function countByClass(labels: Int32Array, classCount: number): number[] {
  const counts = new Int32Array(classCount);
  for (let i = 0; i < labels.length; i++) counts[labels[i]]++;
  return Array.from(counts);
}

/** For each class, its positions in ascending order. */
export function positionsByClass(labels: Int32Array, classCount: number): Int32Array[] {
  const members = countByClass(labels, classCount).map(sharedInts);
  const filled = new Int32Array(classCount);
  for (let i = 0; i < labels.length; i++) members[labels[i]][filled[labels[i]]++] = i;
  return members;
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}
