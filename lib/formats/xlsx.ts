import { Problem } from "../problem.ts";
import { findLayout, isBlankRow, tableRows } from "./cells/layout.ts";
import { type Cell, type CellSource, isBlank, type Row } from "./cells/source.ts";
import { type Job, quote, quoteSome } from "./job.ts";
import type { Unpacked } from "./unpack.ts";
import { unsavedFormulas } from "./xlsx-formulas.ts";

interface Sheet {
  name: string;
  rows: Row[];
}

const isWide = ({ cells }: Row): boolean => cells.filter((cell) => !isBlank(cell)).length > 1;

function toCell(value: unknown): Cell {
  if (value instanceof Date) {
    // The library rounds a fraction of a day down, which can leave 01:00 a millisecond short.
    const ms = value.getTime();
    return Number.isNaN(ms) ? null : new Date(value.getUTCMilliseconds() === 999 ? ms + 1 : ms);
  }
  return typeof value === "boolean" ? String(value) : ((value as Cell | undefined) ?? null);
}

async function readSheets({ path, isWorkbook }: Unpacked): Promise<Sheet[]> {
  if (!isWorkbook) throw new Problem("UNREADABLE_FILE", "The file is no .xlsx workbook.", "options.format");
  const { default: readXlsxFile } = await import("read-excel-file/node");
  const sheets = await readXlsxFile(path).catch(() => {
    throw new Problem("UNREADABLE_FILE", "The workbook is damaged. Open it and save it again, as .xlsx or CSV.");
  });
  return sheets.map(({ sheet, data }) => {
    const rows = data.map((values, i) => ({ line: i + 1, cells: values.map(toCell) }));
    return { name: sheet, rows: rows.filter((row) => !isBlankRow(row)) };
  });
}

/** Sheets that are empty, or hold a column of notes, leave no doubt about which is meant. */
function chooseSheet(sheets: Sheet[], { options: { sheet: wanted } }: Job): Sheet {
  const tables = sheets.filter(({ rows }) => rows.filter(isWide).length > 1);
  const fitting = wanted === undefined ? tables : sheets.filter(({ name }) => name === wanted);
  if (fitting.length === 1) return fitting[0];
  if (tables.length === 0) throw new Problem("UNUSABLE_DATA", "No sheet of the workbook has rows of data.");
  const cause = wanted === undefined ? "has tables on several sheets" : `has no sheet ${quote(wanted)}`;
  const names = tables.map(({ name }) => name);
  const detail = `The workbook ${cause}. Set \`sheet\` to one of ${quoteSome(names, 20)}.`;
  throw new Problem("AMBIGUOUS_FILE", detail, "options.sheet");
}

export async function readWorkbook(file: Unpacked, job: Job): Promise<CellSource> {
  const { skipRows: above = 0, skipFooter } = job.options;
  const sheets = await readSheets(file);
  const sheet = chooseSheet(sheets, job);
  const below = sheet.rows.filter(({ line }) => line > above);
  const firstFilled = ({ cells }: Row): number => cells.findIndex((cell) => !isBlank(cell));
  // Empty columns to the left of the table are a margin, in which only a title may stand.
  const top = below.findIndex(isWide);
  const margin = below.slice(top).reduce((least, row) => Math.min(least, firstFilled(row)), Infinity);
  const rows = below.map((row) => ({ line: row.line, cells: row.cells.slice(Math.min(margin, firstFilled(row))) }));
  const layout = findLayout(skipFooter ? rows.slice(0, -skipFooter) : rows, "row", job);
  const { names, header, skipRows } = layout;
  const footerLine = skipFooter ? rows.at(-skipFooter)!.line : Infinity;
  const unsaved = (await unsavedFormulas(file.path, sheets.indexOf(sheet))).find(({ line, column }) => {
    const name = names[column - margin];
    return line >= layout.firstLine && line < footerLine && name !== undefined && !job.options.ignore?.includes(name);
  });
  if (unsaved) {
    const detail =
      `Cell ${unsaved.reference} holds a formula with no saved result. Open the workbook in a spreadsheet program ` +
      `and save it, or name the column ${quote(names[unsaved.column - margin])} in \`ignore\`.`;
    throw new Problem("UNUSABLE_DATA", detail, "options.ignore");
  }
  return {
    names,
    lineWord: "row",
    rows: () => tableRows([rows], layout, "row", job),
    reading: { format: "xlsx", sheet: sheet.name, header, skipRows, ...(skipFooter && { skipFooter }) },
  };
}
