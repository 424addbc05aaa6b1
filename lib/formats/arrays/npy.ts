import { float16ToFloat32 } from "npyjs";
import { Problem } from "../../problem.ts";
import { readHead } from "./bytes.ts";
import { type CellType, fileCells, type NumberKind, numberType } from "./cells.ts";
import { COMPLEX, cellCount, damaged, refused, type Source, type Variable } from "./variable.ts";

export const NPY_MAGIC = "\x93NUMPY";

const numberKinds = new Map<string, NumberKind>([
  ["b1", Uint8Array],
  ["i1", Int8Array],
  ["u1", Uint8Array],
  ["i2", Int16Array],
  ["u2", Uint16Array],
  ["i4", Int32Array],
  ["u4", Uint32Array],
  ["i8", BigInt64Array],
  ["u8", BigUint64Array],
  ["f4", Float32Array],
  ["f8", Float64Array],
]);

export function listNpy(source: Source): Variable[] {
  const head = readHead(source, { start: 0, length: source.sizeBytes, method: "none" });
  return [npyVariable(source, { name: "", head, sizeBytes: source.sizeBytes, unpack: async () => source.path })];
}

/** The bytes of an .npy file, which may lie in an archive. */
export interface NpyFile {
  name: string;
  head: Buffer;
  sizeBytes: number;
  unpack(): Promise<string>;
}

/**
 * Reads the header that `numpy.lib.format` defines, in versions 1 to 3. `npyjs` is no use here: it needs the whole file
 * in one buffer, and reads one byte order.
 */
export function npyVariable(source: Source, file: NpyFile): Variable {
  const { name, head, sizeBytes } = file;
  if (head.length < 12 || head.toString("latin1", 0, 6) !== NPY_MAGIC) throw damaged(source, "an array has no header");
  const dataStart = head[6] === 1 ? 10 + head.readUInt16LE(8) : 12 + head.readUInt32LE(8);
  if (dataStart > sizeBytes) throw damaged(source, "it ends inside a header");
  const header = head.toString("latin1", 10, dataStart);
  if (/'descr'\s*:\s*\[/.test(header)) {
    return refused(name, [], "is a structured array. Save a plain matrix, or the table as Parquet or CSV.");
  }
  const descr = /'descr'\s*:\s*'([^']+)'/.exec(header)?.[1];
  const order = /'fortran_order'\s*:\s*(True|False)/.exec(header)?.[1];
  const lengths = /'shape'\s*:\s*\(([\d\s,L]*)\)/.exec(header)?.[1];
  if (descr === undefined || order === undefined || lengths === undefined) {
    throw damaged(source, "a header gives no type, order or shape");
  }
  const shape = (lengths.match(/\d+/g) ?? []).map(Number);
  const type = cellTypeOf(source, descr);
  if (typeof type === "string") return refused(name, shape, type);
  const unpackedBytes = cellCount(shape) * type.bytes;
  if (dataStart + unpackedBytes > sizeBytes) {
    throw damaged(source, `an array of ${unpackedBytes} bytes ends after ${sizeBytes - dataStart}`);
  }
  if (dataStart + unpackedBytes < sizeBytes) {
    const detail = `${source.name} holds more than its header describes. Save one array a file, or use numpy.savez.`;
    throw new Problem("UNREADABLE_FILE", detail);
  }
  const open: Variable["open"] = async () => fileCells(await file.unpack(), dataStart, type);
  return { name, shape, columnMajor: order === "True", unpackedBytes, open };
}

/** The cell type, or why there is none. */
function cellTypeOf(source: Source, descr: string): CellType | string {
  const littleEndian = !descr.startsWith(">");
  const code = descr.replace(/^[<>|=]/, "");
  const Kind = numberKinds.get(code);
  if (Kind !== undefined) return numberType(Kind, littleEndian);
  if (code === "f2") {
    const bits = numberType(Uint16Array, littleEndian);
    return { bytes: 2, decode: (bytes) => new Float32Array(bits.decode(bytes) as Uint16Array).map(float16ToFloat32) };
  }
  if (/^[US][1-9]\d{0,4}$/.test(code)) return textType(source, code, littleEndian);
  if (code.startsWith("c")) return COMPLEX;
  if (code.startsWith("O")) {
    return "holds pickled Python objects, which are never loaded. Save it with astype(float), or text with astype(str).";
  }
  return `has the NumPy type ${descr}. Save it with astype(float) or astype(str), or the table as Parquet.`;
}

/** Text of a fixed width, padded with zeros: UTF-32 for `U`, bytes for `S`. */
function textType(source: Source, code: string, littleEndian: boolean): CellType {
  const width = Number(code.slice(1));
  const units = numberType(code[0] === "U" ? Uint32Array : Uint8Array, littleEndian);
  const utf8 = new TextDecoder("utf-8", { fatal: true });
  const decode = (bytes: Buffer): (string | null)[] => {
    const all = units.decode(bytes) as Uint32Array | Uint8Array;
    return Array.from({ length: all.length / width }, (_, cell) => {
      let end = (cell + 1) * width;
      while (end > cell * width && all[end - 1] === 0) end--;
      const text = all.subarray(cell * width, end);
      try {
        return (text instanceof Uint8Array ? utf8.decode(text) : String.fromCodePoint(...text)) || null;
      } catch {
        throw new Problem("UNREADABLE_FILE", `${source.name} holds text that is not Unicode. Decode it to str first.`);
      }
    });
  };
  return { bytes: width * units.bytes, decode };
}
