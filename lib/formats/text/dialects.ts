// Ways in which R, NumPy and others depart from RFC 4180.
import { LAYOUT_ROWS } from "../cells/header.ts";
import { readNumber } from "../cells/numbers.ts";
import { cellText, type Row } from "../cells/source.ts";
import type { Lines } from "./lines.ts";

/** A whole field in single quotes. The first group is what leads up to it, and the second its value. */
function singleQuoted(delimiter: string): RegExp {
  const mark = `\\u{${delimiter.codePointAt(0)!.toString(16)}}`;
  return new RegExp(`((?:^|${mark}) ?)'((?:[^']|'')*)'(?= ?(?:${mark}|$))`, "gu");
}

/** The lines with double quotes in place of single ones. */
export function requoted({ first, texts }: Lines, delimiter: string): Lines {
  const field = singleQuoted(delimiter);
  const swap = (_: string, lead: string, value: string): string =>
    `${lead}"${value.replaceAll("''", "'").replaceAll('"', '""')}"`;
  return { first, texts: texts.map((text) => text.replace(field, swap)) };
}

/** Whether single quotes hold delimiters, and the lines in which they do are otherwise as wide as the rest. */
export function usesSingleQuotes({ texts }: Lines, delimiter: string): boolean {
  const field = singleQuoted(delimiter);
  const holdsDelimiter = (text: string): boolean =>
    text.includes("'") && [...text.matchAll(field)].some(([, , value]) => value.includes(delimiter));
  const holding = texts.filter(holdsDelimiter);
  if (holding.length === 0 || texts.some((text) => text.replace(field, "$1x").includes('"'))) return false;
  const widthOf = (text: string): number =>
    text.replace(field, "$1x").split(delimiter === " " ? /(?<=\S)\s+(?=\S)/ : delimiter).length;
  const widths = texts.filter((text) => text.trim() !== "").map(widthOf);
  const usual = widths[widths.length >> 1];
  return (
    holding.every((text) => widthOf(text) === usual) && widths.filter((w) => w === usual).length > widths.length / 2
  );
}

/** Gives a header one name for each column, where R leaves out the one above its row names or NumPy adds a `#`. */
export function alignNames(rows: Row[], { first, texts }: Lines): Row[] {
  const at = Math.max(0, rows.findIndex(({ cells }) => cells[0] !== "#") - 1);
  const [top, ...body] = rows.slice(at, at + LAYOUT_ROWS);
  if (body.length === 0) return rows;
  const { line, cells } = top;
  const haveWidth = (width: number): boolean => body.every((row) => row.cells.length === width);
  if (cells[0] === "#" && haveWidth(cells.length - 1) && body[0].cells.some((cell) => readNumber(cellText(cell)))) {
    return rows.with(at, { line, cells: cells.slice(1) });
  }
  const hasRowNames =
    cells.length > 1 &&
    haveWidth(cells.length + 1) &&
    [top, ...body].every((row) => texts[row.line - first].startsWith('"')) &&
    new Set(body.map((row) => row.cells[0])).size === body.length;
  return hasRowNames ? rows.with(at, { line, cells: ["", ...cells] }) : rows;
}
