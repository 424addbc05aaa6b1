import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { Dataset, type Entity, Group, type Reference } from "h5wasm";
import type { NumberArray } from "../stored/append.ts";
import { fileCells, type NumberKind, numberType, sparseCells, textCells } from "./cells.ts";
import { type Hdf5Reader, hdf5Reader } from "./hdf5.ts";
import { charRows, numberText, OBJECT, STRUCT, unusableCell } from "./matlab.ts";
import {
  type Cells,
  COMPLEX,
  cellCount,
  checkMemory,
  checkVariableCount,
  refused,
  type Source,
  type Variable,
} from "./variable.ts";

const PART_BYTES = 2 ** 26;
const NUMERIC_CLASS = /^(double|single|logical|u?int(8|16|32|64))$/;
const hdf5Types = { integer: 0, float: 1, compound: 6, reference: 7 };

/** The variables of a MATLAB 7.3 file: an HDF5 file whose attributes give each array's class. */
export async function listMatlab73(source: Source): Promise<Variable[]> {
  const read = await hdf5Reader(source);
  return read((file) => {
    // Groups such as #refs# hold the contents of cell arrays and objects.
    const names = file.keys().filter((name) => !name.startsWith("#"));
    checkVariableCount(source, names.length);
    return names.map((name) => variableOf(source, read, name, file.get(name)));
  });
}

function attribute(entity: Dataset | Group, name: string): unknown {
  const value = entity.attrs[name]?.value;
  return ArrayBuffer.isView(value) || Array.isArray(value) ? value[0] : value;
}

/** HDF5 lists the slowest axis first. In place of an empty array, MATLAB stores its shape. */
function shapeOf(dataset: Dataset): number[] {
  return attribute(dataset, "MATLAB_empty") ? [0, 0] : (dataset.shape ?? [0]).toReversed();
}

function holdsNumbers({ metadata }: Dataset): boolean {
  return metadata.type === hdf5Types.integer || metadata.type === hdf5Types.float;
}

function variableOf(source: Source, read: Hdf5Reader, name: string, entity: Entity | null): Variable {
  if (entity instanceof Group) {
    if (attribute(entity, "MATLAB_sparse") !== undefined) return sparseVariable(source, read, name, entity);
    return refused(name, [], attribute(entity, "MATLAB_class") === "struct" ? STRUCT : OBJECT);
  }
  if (!(entity instanceof Dataset)) return refused(name, [], "is a link. Save the array itself.");
  const arrayClass = String(attribute(entity, "MATLAB_class"));
  const shape = shapeOf(entity);
  const unpackedBytes = cellCount(shape) * entity.metadata.size;
  const variable = (cellsOf: (dataset: Dataset) => Cells): Variable => {
    const open = async (): Promise<Cells> => read((file) => cellsOf(file.get(name) as Dataset));
    return { name, shape, columnMajor: true, unpackedBytes, open };
  };

  if (entity.metadata.type === hdf5Types.compound) return refused(name, shape, COMPLEX);
  if (arrayClass === "cell" && entity.metadata.type === hdf5Types.reference) {
    return variable((dataset) => {
      const references = [valuesOf(source, dataset)].flat() as unknown as Reference[];
      return textCells(references.map((reference) => readCell(source, name, dataset.dereference(reference))));
    });
  }
  if (arrayClass === "char" && holdsNumbers(entity) && shape.length === 2) {
    return { ...variable((dataset) => textCells(charRows(valuesOf(source, dataset), shape[0]))), shape: [shape[0]] };
  }
  if (!NUMERIC_CLASS.test(arrayClass) || !holdsNumbers(entity)) return refused(name, [], OBJECT);
  return variable((dataset) => copyOut(source, dataset));
}

function valuesOf(source: Source, dataset: Dataset): NumberArray {
  const { shape, size } = dataset.metadata;
  checkMemory(source, `"${dataset.path}"`, cellCount(shape ?? []) * (size + 8));
  return dataset.value as NumberArray;
}

/** Copies an array to a plain file, whole chunks at a time, so that each is inflated once however it is read later. */
function copyOut(source: Source, dataset: Dataset): Cells {
  const path = join(source.workspace.folder, `array-${randomUUID()}`);
  const { size, chunks } = dataset.metadata;
  const shape = dataset.shape ?? [];
  const mostBytes = Math.min(8 * PART_BYTES, source.workspace.memoryBytes / 8);
  let Kind: NumberKind | undefined;

  const copy = (outer: [number, number][]): void => {
    const axis = outer.length;
    const lineBytes = cellCount(shape.slice(axis + 1)) * size;
    const chunkLines = chunks?.[axis] ?? 1;
    const wanted = Math.ceil(PART_BYTES / lineBytes / chunkLines) * chunkLines;
    const lines = Math.max(1, Math.min(wanted, Math.floor(mostBytes / lineBytes)));
    for (let line = 0; line < shape[axis]; line += lines) {
      const ranges: [number, number][] = [...outer, [line, Math.min(shape[axis], line + lines)]];
      if (lineBytes > mostBytes && axis + 1 < shape.length) {
        copy(ranges);
        continue;
      }
      const part = dataset.slice(ranges) as NumberArray;
      Kind = part.constructor as NumberKind;
      appendFileSync(path, new Uint8Array(part.buffer, part.byteOffset, part.byteLength));
    }
  };
  copy([]);
  if (Kind === undefined) throw new Error("an array has no axes");
  return fileCells(path, 0, numberType(Kind, true));
}

function sparseVariable(source: Source, read: Hdf5Reader, name: string, group: Group): Variable {
  const partsOf = (matrix: Group): (Entity | null)[] => ["jc", "ir", "data"].map((part) => matrix.get(part));
  const [starts, , values] = partsOf(group);
  const shape = [Number(attribute(group, "MATLAB_sparse")), cellCount((starts as Dataset).shape ?? []) - 1];
  if (!shape.every((length) => Number.isSafeInteger(length) && length >= 0)) throw new Error("a matrix has no shape");
  if (values instanceof Dataset && !holdsNumbers(values)) return refused(name, shape, COMPLEX);
  const open = async (): Promise<Cells> =>
    read((file) => {
      // A matrix of zeros has no rows and no values.
      const [jc, ir, data] = partsOf(file.get(name) as Group).map((part) =>
        part instanceof Dataset ? valuesOf(source, part) : new Float64Array(),
      );
      return sparseCells(source, { shape, starts: jc, rows: ir, values: data });
    });
  return { name, shape, columnMajor: true, unpackedBytes: 8 * cellCount(shape), open };
}

function readCell(source: Source, variable: string, cell: unknown): string | null {
  if (!(cell instanceof Dataset) || !holdsNumbers(cell)) throw unusableCell(source, variable);
  const shape = shapeOf(cell);
  const arrayClass = String(attribute(cell, "MATLAB_class"));
  if (cellCount(shape) === 0) return null;
  if (arrayClass === "char" && shape[0] === 1) return charRows(valuesOf(source, cell), 1)[0];
  if (!NUMERIC_CLASS.test(arrayClass) || cellCount(shape) > 1) throw unusableCell(source, variable);
  return numberText(valuesOf(source, cell)[0]);
}
