import { deflateSync } from "node:zlib";

// Plain writers of .npy and MATLAB 5 files, apart from the readers under test.

export const storages = {
  i1: { bytes: 1, setter: "setInt8", tag: 1 },
  u1: { bytes: 1, setter: "setUint8", tag: 2 },
  i2: { bytes: 2, setter: "setInt16", tag: 3 },
  u2: { bytes: 2, setter: "setUint16", tag: 4 },
  i4: { bytes: 4, setter: "setInt32", tag: 5 },
  u4: { bytes: 4, setter: "setUint32", tag: 6 },
  f4: { bytes: 4, setter: "setFloat32", tag: 7 },
  f8: { bytes: 8, setter: "setFloat64", tag: 9 },
  i8: { bytes: 8, setter: "setBigInt64", tag: 12 },
  u8: { bytes: 8, setter: "setBigUint64", tag: 13 },
} as const;

export type Storage = keyof typeof storages;

export interface Written {
  shape: number[];
  /** The value at an index, which has one number an axis. */
  at?: (index: number[]) => number;
  storage?: Storage;
}

function pack(values: number[], storage: Storage, littleEndian: boolean) {
  const { bytes, setter } = storages[storage];
  const view = new DataView(new ArrayBuffer(values.length * bytes));
  values.forEach((value, i) =>
    view[setter](i * bytes, (setter.includes("Big") ? BigInt(value) : value) as never, littleEndian),
  );
  return Buffer.from(view.buffer);
}

function valuesOf({ shape, at = () => 1 }: Written, columnMajor: boolean) {
  const axes = columnMajor ? [...shape.keys()] : [...shape.keys()].reverse();
  const index = shape.map(() => 0);
  return Array.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, place) => {
    for (const axis of axes) {
      index[axis] = place % shape[axis];
      place = Math.floor(place / shape[axis]);
    }
    return at(index);
  });
}

export function npyHeader(descr: string, shape: number[], fortran = false) {
  const dict = `{'descr': '${descr}', 'fortran_order': ${fortran ? "True" : "False"}, 'shape': (${shape.map((n) => `${n}, `).join("")}), }`;
  return Buffer.from(`\x93NUMPY\x01\x00\x76\x00${dict.padEnd(117)}\n`, "latin1");
}

export function npy(array: Written, { fortran = false, littleEndian = true } = {}) {
  const { shape, storage = "f8" } = array;
  const header = npyHeader((littleEndian ? "<" : ">") + storage, shape, fortran);
  return Buffer.concat([header, pack(valuesOf(array, fortran), storage, littleEndian)]);
}

export interface MatlabArray extends Written {
  /** The class and its flags. Default: double. */
  flags?: number;
  /** A cell array's cells. */
  cells?: MatlabArray[];
  /** The elements after the name, in place of the values. */
  parts?: [Storage, number[]][];
}

export function matlab(
  arrays: Record<string, MatlabArray>,
  { littleEndian = true, compress = false, small = true } = {},
) {
  const tagged = (tag: number, data: Buffer) =>
    small && data.length > 0 && data.length <= 4
      ? Buffer.concat([pack([data.length * 2 ** 16 + tag], "u4", littleEndian), data], 8)
      : Buffer.concat([pack([tag, data.length], "u4", littleEndian), data], 8 + Math.ceil(data.length / 8) * 8);
  const element = (storage: Storage, values: number[]) =>
    tagged(storages[storage].tag, pack(values, storage, littleEndian));
  const matrix = (name: string, array: MatlabArray): Buffer => {
    const { shape, storage = "f8", cells, parts, flags = cells ? 1 : 6 } = array;
    const body =
      cells?.map((cell) => matrix("", cell)) ??
      (parts ?? [[storage, valuesOf(array, true)]]).map((part) => element(...part));
    return tagged(
      14,
      Buffer.concat([element("u4", [flags, 0]), element("i4", shape), tagged(1, Buffer.from(name)), ...body]),
    );
  };
  const variables = Object.entries(arrays).map(([name, array]) => {
    if (!compress) return matrix(name, array);
    const packed = deflateSync(matrix(name, array));
    return Buffer.concat([pack([15, packed.length], "u4", littleEndian), packed]);
  });
  const header = [Buffer.from("MATLAB 5.0 MAT-file".padEnd(124)), pack([0x0100, 0x4d49], "u2", littleEndian)];
  return Buffer.concat([...header, ...variables]);
}

export const matlabText = (text: string): MatlabArray => ({
  shape: [1, text.length],
  at: ([, j]) => text.charCodeAt(j),
  storage: "u2",
  flags: 4,
});
