import { readFile } from "node:fs/promises";
import { strFromU8, unzipSync } from "fflate";

/** A cell's reference such as B3, its row from 1 and its column from 0. */
export interface Place {
  reference: string;
  line: number;
  column: number;
}

/** A cell with a formula and no value. The first group holds its attributes. */
const UNSAVED =
  /<(?:\w+:)?c ([^>]*)>\s*<(?:\w+:)?f\b[^>]*(?:\/>|>[^<]*<\/(?:\w+:)?f>)\s*(?:<(?:\w+:)?v ?(?:\/>|><\/(?:\w+:)?v>)\s*)?<\/(?:\w+:)?c>/g;

const attribute = (tag: string, name: string): string =>
  new RegExp(`(?:^|[\\s:])${name}="([^"]*)"`).exec(tag)?.[1] ?? "";

/** The formulas with no saved result in a sheet, which the workbook library gives as empty cells. */
export async function unsavedFormulas(path: string, sheetIndex: number): Promise<Place[]> {
  const bytes = await readFile(path);
  const part = (wanted: string): string =>
    strFromU8(unzipSync(bytes, { filter: ({ name }) => name === wanted })[wanted] ?? new Uint8Array());
  const id = attribute(part("xl/workbook.xml").match(/<(?:\w+:)?sheet\s[^>]*>/g)?.[sheetIndex] ?? "", "id");
  const links = part("xl/_rels/workbook.xml.rels").match(/<(?:\w+:)?Relationship\s[^>]*>/g);
  const target = attribute(links?.find((link) => attribute(link, "Id") === id) ?? "", "Target");
  const xml = part(target.startsWith("/") ? target.slice(1) : `xl/${target}`);
  return [...xml.matchAll(UNSAVED)].flatMap(([, attributes]) => {
    const [reference, letters, digits] = /^([A-Z]+)(\d+)$/.exec(attribute(attributes, "r")) ?? [];
    // The saved result of a text formula may be empty.
    if (!reference || attribute(attributes, "t") === "str") return [];
    const column = letters.split("").reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0) - 1;
    return [{ reference, line: Number(digits), column }];
  });
}
