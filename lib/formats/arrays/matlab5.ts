import { type Packed, readBytes, readHead, unpack } from "./bytes.ts";
import { fileCells, sparseCells, textCells } from "./cells.ts";
import { charRows, numberText, OBJECT, STRUCT, unusableCell } from "./matlab.ts";
import { COMPRESSED, Elements, MATRIX, UTF8 } from "./matlab5-elements.ts";
import {
  type Cells,
  COMPLEX,
  cellCount,
  checkMemory,
  checkVariableCount,
  damaged,
  refused,
  type Source,
  type Variable,
} from "./variable.ts";

const HEADER_BYTES = 128;
const classes = { cell: 1, struct: 2, char: 4, sparse: 5, double: 6, uint64: 15, opaque: 17 };
const COMPLEX_FLAG = 0x800;
const LOGICAL_FLAG = 0x200;

/** What comes before the values of every array. */
interface Header {
  name: string;
  shape: number[];
  arrayClass: number;
  flags: number;
}

/** The variables of a MAT-file of level 5, which MATLAB writes with `-v6` and, compressed, with `-v7`. */
export function listMatlab5(source: Source): Variable[] {
  if (source.sizeBytes < HEADER_BYTES) throw damaged(source, "it ends inside its header");
  const littleEndian = readBytes(source.path, HEADER_BYTES - 2, 2).toString("latin1") === "IM";
  const variables: Variable[] = [];
  for (let at = HEADER_BYTES; at < source.sizeBytes; ) {
    const { type, length } = new Elements(source, readBytes(source.path, at, 8), littleEndian).next();
    if (type !== MATRIX && type !== COMPRESSED) throw damaged(source, `byte ${at} starts no variable`);
    if (at + 8 + length > source.sizeBytes) {
      throw damaged(source, `a variable of ${length} bytes ends after ${source.sizeBytes - at - 8}`);
    }
    const packed: Packed =
      type === MATRIX ? { start: at, length: 8 + length, method: "none" } : { start: at + 8, length, method: "zlib" };
    checkVariableCount(source, variables.push(variableOf(source, packed, littleEndian)));
    at += 8 + length;
  }
  // MATLAB keeps the contents of objects in a variable with no name.
  return variables.filter(({ name }) => name !== "");
}

function readHeader(source: Source, elements: Elements): Header {
  const flags = Number(elements.numbersOf(elements.next())[0]);
  const arrayClass = flags & 0xff;
  const shape = arrayClass === classes.opaque ? [] : Array.from<number | bigint, number>(next(elements), Number);
  if (shape.length === 1 || !shape.every((length) => Number.isSafeInteger(length) && length >= 0)) {
    throw damaged(source, "a variable has no valid shape");
  }
  return { name: elements.bytesOf(elements.next()).toString(), shape, arrayClass, flags };
}

function next(elements: Elements): ReturnType<Elements["numbersOf"]> {
  return elements.numbersOf(elements.next());
}

function isNumeric({ arrayClass }: Header): boolean {
  return arrayClass >= classes.double && arrayClass <= classes.uint64;
}

function variableOf(source: Source, packed: Packed, littleEndian: boolean): Variable {
  const start = (bytes: Buffer): { elements: Elements; header: Header; sizeBytes: number } => {
    const elements = new Elements(source, bytes, littleEndian);
    const matrix = elements.next();
    if (matrix.type !== MATRIX) throw damaged(source, "a compressed part holds no variable");
    elements.enter(matrix);
    return { elements, header: readHeader(source, elements), sizeBytes: 8 + matrix.length };
  };
  const { elements, header, sizeBytes } = start(readHead(source, packed));
  const { name, shape, arrayClass } = header;
  const locate = async (): Promise<{ path: string; at: number }> =>
    packed.method === "none"
      ? { path: source.path, at: packed.start }
      : { path: await unpack(source, packed, { bytes: sizeBytes }), at: 0 };
  const inMemory = (cellsOf: (elements: Elements) => Cells, cells: number): Variable["open"] => {
    return async () => {
      checkMemory(source, `"${name}"`, 2 * sizeBytes + 8 * cells);
      const { path, at } = await locate();
      return cellsOf(start(readBytes(path, at, sizeBytes)).elements);
    };
  };
  const common = { name, shape, columnMajor: true, unpackedBytes: sizeBytes };

  if (header.flags & COMPLEX_FLAG) return refused(name, shape, COMPLEX);
  if (isNumeric(header)) {
    // MATLAB stores whole numbers in the narrowest type that holds them. They keep it, since the values are the same.
    const values = elements.next();
    const type = elements.typeOf(values);
    if (values.length !== cellCount(shape) * type.bytes || values.start + values.length > sizeBytes) {
      throw damaged(source, `the values of "${name}" do not fill its shape`);
    }
    return { ...common, open: () => locate().then(({ path, at }) => fileCells(path, at + values.start, type)) };
  }
  if (arrayClass === classes.sparse && shape.length === 2) {
    const open = inMemory((all) => readSparse(source, all, header), 0);
    return { ...common, unpackedBytes: Math.max(sizeBytes, 8 * cellCount(shape)), open };
  }
  if (arrayClass === classes.char && shape.length === 2) {
    const open = inMemory((all) => textCells(readChars(source, all, header)), shape[0]);
    return { ...common, shape: [cellCount(shape) === 0 ? 0 : shape[0]], open };
  }
  if (arrayClass === classes.cell) {
    const readCells = (all: Elements): Cells =>
      textCells(Array.from({ length: cellCount(shape) }, () => readCell(source, all, name)));
    return { ...common, open: inMemory(readCells, cellCount(shape)) };
  }
  return refused(name, shape, arrayClass === classes.struct ? STRUCT : OBJECT);
}

function readSparse(source: Source, elements: Elements, { shape, flags }: Header): Cells {
  const rows = next(elements);
  const starts = next(elements);
  const values = elements.next();
  // MATLAB tags the values of a logical matrix as doubles, but writes one byte each.
  const areBytes = flags & LOGICAL_FLAG && values.length === Number(starts.at(-1));
  const numbers = areBytes ? elements.bytesOf(values) : elements.numbersOf(values);
  return sparseCells(source, { shape, starts, rows, values: numbers });
}

function readChars(source: Source, elements: Elements, { name, shape }: Header): (string | null)[] {
  const element = elements.next();
  // The shape counts UTF-16 units, however the text is stored.
  const units = element.type === UTF8 ? utf16Units(elements.bytesOf(element).toString()) : elements.numbersOf(element);
  if (shape[0] !== 1 && units.length !== cellCount(shape)) {
    throw damaged(source, `the text of "${name}" does not fill its shape`);
  }
  return charRows(units, shape[0]);
}

function utf16Units(text: string): Uint16Array {
  return new Uint16Array(text.length).map((_, at) => text.charCodeAt(at));
}

/** A cell never holds another that is read, so nesting costs nothing. */
function readCell(source: Source, cells: Elements, variable: string): string | null {
  const element = cells.next();
  if (element.type !== MATRIX) throw damaged(source, `a cell of "${variable}" holds no array`);
  if (element.length === 0) return null;
  const elements = cells.within(element);
  const header = readHeader(source, elements);
  const count = cellCount(header.shape);
  if (count === 0) return null;
  if (header.arrayClass === classes.char && header.shape[0] === 1) return readChars(source, elements, header)[0];
  if (!isNumeric(header) || header.flags & COMPLEX_FLAG || count > 1) throw unusableCell(source, variable);
  const values = next(elements);
  if (values.length !== 1) throw damaged(source, `a cell of "${variable}" has no value`);
  return numberText(values[0]);
}
