import { isUtf8 } from "node:buffer";
import { createWriteStream } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { Problem } from "../../problem.ts";
import { isBlankRow } from "../cells/layout.ts";
import type { Job } from "../job.ts";
import { splitAlone } from "../text/fields.ts";
import { readText, type TextFile } from "../text/lines.ts";
import { readAt } from "./cursor.ts";

/** The bytes of a UTF-8 file that hold a table's rows of data. */
export interface Body {
  path: string;
  start: number;
  end: number;
}

/** How much of either end of the file is searched. */
const EDGE_BYTES = 2 ** 21;

async function asUtf8(file: TextFile, { workspace }: Job): Promise<string | undefined> {
  if (file.encoding === "utf-8") return file.path;
  const path = join(workspace.folder, "utf-8.csv");
  try {
    await pipeline(readText(file), createWriteStream(path));
    return path;
  } catch (error) {
    if (error instanceof Problem) return undefined;
    throw error;
  }
}

function lineStart(path: string, line: number): number | undefined {
  const head = readAt(path, 0, Buffer.allocUnsafe(EDGE_BYTES)).toString("latin1");
  if (line === 1) return head.startsWith("\xef\xbb\xbf") ? 3 : 0;
  let ended = 0;
  for (const { index, 0: end } of head.matchAll(/\r\n|\r(?!$)|\n/g))
    if (++ended === line - 1) return index + end.length;
  return undefined;
}

function footerStart(path: string, sizeBytes: number, rows: number, delimiter: string): number | undefined {
  if (rows === 0) return sizeBytes;
  const offset = Math.max(0, sizeBytes - EDGE_BYTES);
  const tail = readAt(path, offset, Buffer.allocUnsafe(EDGE_BYTES));
  let left = rows;
  for (const { index, 0: text } of [...tail.toString("latin1").matchAll(/[^\r\n]+/g)].slice(1).reverse()) {
    const bytes = tail.subarray(index, index + text.length);
    const row = isUtf8(bytes) && !bytes.includes(0) && splitAlone(bytes.toString(), delimiter);
    if (!row) return undefined;
    if (!isBlankRow(row) && --left === 0) return offset + index;
  }
  return undefined;
}

/** Undefined where it takes the row reader to find the body, or to say what is wrong. */
export async function findBody(
  file: TextFile,
  delimiter: string,
  firstLine: number,
  job: Job,
): Promise<Body | undefined> {
  const path = await asUtf8(file, job);
  if (path === undefined) return undefined;
  const start = lineStart(path, firstLine);
  const end = footerStart(path, (await stat(path)).size, job.options.skipFooter ?? 0, delimiter);
  return start === undefined || end === undefined || end <= start ? undefined : { path, start, end };
}
