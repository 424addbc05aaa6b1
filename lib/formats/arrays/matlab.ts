import { Problem } from "../../problem.ts";
import type { NumberArray } from "../stored/append.ts";
import type { Upload } from "./variable.ts";

// What versions 5 and 7.3 of MATLAB's format have in common.

export const STRUCT = "is a struct. Save its fields as variables of their own: save(file, '-struct', name).";
export const OBJECT =
  "is a MATLAB object, such as a table, string or categorical array. Save it through table2array or cellstr.";

export function unusableCell({ name }: Upload, variable: string): Problem {
  const detail = `The cell array "${variable}" in ${name} holds more than one text or number a cell. Save a matrix.`;
  return new Problem("UNUSABLE_DATA", detail);
}

/** The rows of a column-major char matrix, without the spaces that pad them. */
export function charRows(units: NumberArray, rows: number): (string | null)[] {
  return Array.from({ length: rows }, (_, row) => {
    let text = "";
    for (let at = row; at < units.length; at += rows) text += String.fromCharCode(Number(units[at]));
    return text.trimEnd().toWellFormed() || null;
  });
}

/** A number in a cell array, whose cells are all read as text. */
export function numberText(value: number | bigint): string | null {
  return Number.isNaN(value) ? null : String(value);
}
