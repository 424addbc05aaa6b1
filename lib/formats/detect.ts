import { Problem } from "../problem.ts";
import { isArrayFile } from "./arrays/detect.ts";
import { quote } from "./job.ts";
import type { DatasetOptions } from "./options.ts";
import { LINE_END, readLines, readText, textFile } from "./text/lines.ts";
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

const LIBSVM_LABEL = /^[+-]?[\d.]+(e[+-]?\d+)?(,[\d.]+)*$/i;
const LIBSVM_PAIR = /^(qid|\d+):[^:,;]+$/;
const CLOCK = /^([01]?\d|2[0-4]):[0-5]\d$/;
const START_CHARS = 2 ** 15;

/** Whether at least half of the lines are a label and pairs, and the pairs are no columns of clock times. */
function isLibsvm(lines: string[]): boolean {
  const rows = lines
    .map((line) => line.split("#", 1)[0].trim().split(/\s+/))
    .filter(([label, ...pairs]) => LIBSVM_LABEL.test(label) && pairs.every((pair) => LIBSVM_PAIR.test(pair)))
    .map((fields) => fields.slice(1));
  if (rows.length < lines.length / 2 || rows.every((pairs) => pairs.length === 0)) return false;
  const mayBeClocks = rows.every((pairs) => pairs.length === rows[0].length && pairs.every((pair) => CLOCK.test(pair)));
  if (!mayBeClocks || rows.every(([pair]) => /^[01]:/.test(pair))) return true;
  if (lines.at(-1)!.includes("\t") || rows.length < lines.length) return false;
  const detail = `${quote(lines[0])} may hold clock times or LIBSVM pairs. Set \`format\` to "csv" or "libsvm".`;
  throw new Problem("AMBIGUOUS_FILE", detail, "options.format");
}

/** The name counts only where the content leaves room for it, so that a damaged file gets its own format's message. */
async function textFormat({ path, name }: Unpacked, options: DatasetOptions): Promise<Format> {
  let start = "";
  for await (const text of readText(textFile(path, options.encoding))) if ((start += text).length > START_CHARS) break;
  const lines = start.split(LINE_END).map((line) => line.trim());
  // The last field may be cut short.
  if (start.length > START_CHARS) lines.push(lines.pop()!.replace(/\s[\d:]*$/, ""));
  const content = lines
    .slice(options.skipRows)
    .filter((line) => line !== "" && !/^(%|#|```|\/\/)/.test(line))
    .slice(0, 50);
  const [first = ""] = content;
  if (/^@(relation|attribute)\s/i.test(first)) return "arff";
  if (/\.arff$/i.test(name) && (first === "" || lines.some((line) => line.startsWith("@")))) return "arff";
  if (/^(\{\s*("|}|$)|\[\s*([{\][]|$))/.test(first)) return "json";
  if (/\.(json|jsonl|ndjson)$/i.test(name) && lines.some((line) => /^[{[]/.test(line))) return "json";
  if (/^<(\?xml|!doctype|html)/i.test(first)) {
    throw new Problem("UNSUPPORTED_FORMAT", "The file is a web page or XML, not a table. Check what was downloaded.");
  }
  return options.delimiter === undefined && isLibsvm(content) ? "libsvm" : "csv";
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
