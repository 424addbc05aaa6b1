import { Problem } from "../problem.ts";
import { isArrayFile } from "./arrays/detect.ts";
import type { DatasetOptions } from "./options.ts";
import { readLines, readText, textFile } from "./text/lines.ts";
import { readHead, type Unpacked } from "./unpack.ts";

export type Format = NonNullable<DatasetOptions["format"]> | "arrays";

/** Files that people send and that no reader takes: where their signature lies, and what to say. */
const otherFormats: [offset: number, signature: string, what: string][] = [
  [0, "\xd0\xcf\x11\xe0", "an .xls workbook, or one with a password. Save it as .xlsx or CSV"],
  [257, "ustar", "a tar archive. Send the table alone, gzipped or zipped"],
  [4, "1AY&SY", "packed with bzip2. Use gzip or zip"],
  [0, "\xfd7zXZ", "packed with xz. Use gzip or zip"],
  [0, "\x28\xb5\x2f\xfd", "packed with Zstandard. Use gzip or zip"],
  [0, "7z\xbc\xaf", "a 7-Zip archive. Use gzip or zip"],
  [0, "Rar!\x1a", "a RAR archive. Use gzip or zip"],
  [0, "ARROW1", "an Arrow file. Save it as Parquet"],
  [0, "SQLite format 3", "an SQLite database. Export the table as CSV"],
  [0, "%PDF-", "a PDF document"],
  [0, "\x89PNG", "an image"],
  [0, "\xff\xd8\xff", "an image"],
  [0, "\0\0\x08", "an IDX array. Save it as .npy"],
];

const LIBSVM_PAIR = /^\S+[ \t]+(?:qid:\d+[ \t]+)?\d+:[^\s:,;]+(?:[ \t]+\d+:|[ \t]*(?:#|$))/;

async function textFormat({ path, name }: Unpacked, { encoding, delimiter }: DatasetOptions): Promise<Format> {
  let start = "";
  for await (const text of readText(textFile(path, encoding))) if ((start += text).length > 2 ** 15) break;
  const lines = start.split(/[\r\n]+/).map((line) => line.trim());
  const content = lines.filter((line) => line !== "" && !/^(%|#|```|\/\/)/.test(line)).slice(0, 50);
  if (/^@(relation|attribute)\s/i.test(content[0] ?? "") || /\.arff$/i.test(name)) return "arff";
  if (/^(\{\s*("|}|$)|\[\s*([{\][]|$))/.test(content[0] ?? "") || /\.(json|jsonl|ndjson)$/i.test(name)) return "json";
  if (/^<(\?xml|!doctype|html)/i.test(content[0] ?? "")) {
    throw new Problem("UNSUPPORTED_FORMAT", "The file is a web page or XML, not a table. Check what was downloaded.");
  }
  const isLibsvm = (line: string): boolean => /^[+-]?[\d.]+(,[\d.]+)*\s/.test(line) && LIBSVM_PAIR.test(line);
  return delimiter === undefined && content.some(isLibsvm) ? "libsvm" : "csv";
}

/** Throws if no reader would take a file that starts as this one does. */
export async function checkStart(file: Unpacked, options: DatasetOptions): Promise<void> {
  if (!["csv", "arff", "libsvm"].includes(await detectFormat(file, options))) return;
  for await (const _ of readLines(textFile(file.path, options.encoding))) return;
}

/** Goes by content, since a file's name is often missing or wrong. */
export async function detectFormat(file: Unpacked, options: DatasetOptions): Promise<Format> {
  if (options.format) return options.format;
  if (file.isWorkbook) return "xlsx";
  const head = await readHead(file.path, 512);
  if (head === "") throw new Problem("UNUSABLE_DATA", "The file is empty.");
  if (/^PAR1\p{Cc}/u.test(head)) return "parquet";
  if (await isArrayFile(file.path)) return "arrays";
  const other = otherFormats.find(([offset, signature]) => head.startsWith(signature, offset));
  if (other) throw new Problem("UNSUPPORTED_FORMAT", `The file is ${other[2]}.`);
  return textFormat(file, options);
}
