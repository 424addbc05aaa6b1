import { randomUUID } from "node:crypto";
import { open } from "node:fs/promises";

const LINEAGE = ["_source", "_partner"];

/** The dataset's names, then the lineage's. A column that has one of those already becomes `_source_1`, and so on. */
export function exportedNames(names: string[]): string[] {
  const taken = new Set(names);
  const renamed = (name: string): string => {
    let copy = 1;
    while (taken.has(`${name}_${copy}`)) copy++;
    return `${name}_${copy}`;
  };
  return [...names.map((name) => (LINEAGE.includes(name) ? renamed(name) : name)), ...LINEAGE];
}

/** Puts an apostrophe before text that a spreadsheet would run. A signed number is no formula. */
export function defused(text: string): string {
  return /^[=+\-@\t\r]/.test(text) && !/^[+-](\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) ? `'${text}` : text;
}

/** DuckDB cannot write a name that is empty, holds a zero byte or differs from another only in case. */
export function standIns(names: string[]): string[] {
  const seen = new Set<string>();
  return names.map((name) => {
    const isWritable = name !== "" && !name.includes("\0") && !seen.has(name.toLowerCase());
    seen.add(name.toLowerCase());
    return isWritable ? name : randomUUID();
  });
}

/**
 * Puts the real names in place of the stand-ins in a Parquet file's footer. That is Thrift's compact protocol, where a
 * string is its length and its bytes and nothing around it counts bytes, so only the footer's own length changes.
 */
export async function restoreNames(path: string, written: string[], names: string[]): Promise<void> {
  const real = new Map(written.map((standIn, j) => [standIn, names[j]] as const).filter(([a, b]) => a !== b));
  if (real.size === 0) return;
  const file = await open(path, "r+");
  try {
    const end = (await file.stat()).size - 8;
    const { buffer: tail } = await file.read(Buffer.alloc(8), 0, 8, end);
    const start = end - tail.readUInt32LE(0);
    const { buffer: footer } = await file.read(Buffer.alloc(end - start), 0, end - start, start);
    // A stand-in's length, 36, is the character $.
    const text = footer.toString("latin1").replace(/\$([\da-f-]{36})/g, (match, standIn: string) => {
      const name = real.get(standIn);
      return name === undefined ? match : thriftString(name).toString("latin1");
    });
    tail.writeUInt32LE(text.length, 0);
    await file.writev([Buffer.from(text, "latin1"), tail], start);
    await file.truncate(start + text.length + 8);
  } finally {
    await file.close();
  }
}

function thriftString(text: string): Buffer {
  const bytes = Buffer.from(text);
  const length: number[] = [];
  let rest = bytes.length;
  for (; rest >= 128; rest >>>= 7) length.push((rest & 127) | 128);
  return Buffer.concat([Buffer.of(...length, rest), bytes]);
}
