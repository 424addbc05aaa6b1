import { createReadStream } from "node:fs";
import { Problem } from "../../problem.ts";
import { quote } from "../job.ts";

export interface TextFile {
  path: string;
  encoding: string;
}

/** Some consecutive lines, without their line ends. */
export interface Lines {
  /** The number of the first, counting from 1. */
  first: number;
  texts: string[];
}

/** Bounds the memory that one line, quoted value or record can take. */
export const LONGEST_RECORD_CHARS = 64 * 2 ** 20;
const CHUNK_BYTES = 2 ** 16;
export const LINE_END = /\r\n|\r|\n/;

export function textFile(path: string, encoding = "utf-8"): TextFile {
  try {
    return { path, encoding: new TextDecoder(encoding).encoding };
  } catch {
    const detail = `There is no encoding ${quote(encoding)}. Usual ones are utf-8, windows-1252 and utf-16le.`;
    throw new Problem("INVALID_REQUEST", detail, "options.encoding");
  }
}

export function recordTooLong(where: string): Problem {
  return new Problem("UNREADABLE_FILE", `${where} is longer than ${LONGEST_RECORD_CHARS} characters.`);
}

export async function* readText({ path, encoding }: TextFile): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const decode = (bytes?: Buffer): string => {
    let fault = `is not valid ${encoding} text`;
    try {
      const text = decoder.decode(bytes, { stream: bytes !== undefined });
      if (!text.includes("\0")) return text;
      fault = `has a NUL character, so it is damaged or is not ${encoding} text`;
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
    }
    const detail =
      `The file ${fault}. Set \`encoding\` to the one it was saved in, such as ` +
      '"windows-1252" or "utf-16le", or save it as UTF-8.';
    throw new Problem("UNREADABLE_FILE", detail, "options.encoding");
  };
  for await (const bytes of createReadStream(path, { highWaterMark: CHUNK_BYTES })) yield decode(bytes);
  yield decode();
}

export async function* readLines(file: TextFile): AsyncGenerator<Lines> {
  let first = 1;
  let unfinished = "";
  let endedInReturn = false;
  for await (const chunk of readText(file)) {
    const text = endedInReturn && chunk[0] === "\n" ? chunk.slice(1) : chunk;
    endedInReturn = chunk.endsWith("\r");
    const texts = text.includes("\r") ? text.split(LINE_END) : text.split("\n");
    texts[0] = unfinished + texts[0];
    unfinished = texts.pop()!;
    if (unfinished.length > LONGEST_RECORD_CHARS) throw recordTooLong(`Line ${first}`);
    if (texts.length > 0) yield { first, texts };
    first += texts.length;
  }
  if (unfinished !== "") yield { first, texts: [unfinished] };
}
