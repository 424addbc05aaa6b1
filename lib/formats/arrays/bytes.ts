import { randomUUID } from "node:crypto";
import { closeSync, createReadStream, createWriteStream, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import zlib from "node:zlib";
import { messageOf } from "../../problem.ts";
import { damaged, type Runs, type Source } from "./variable.ts";

const STREAM_BYTES = 2 ** 20;
/** More than any array's header, packed or not. */
const HEAD_BYTES = 4096;

/** A stretch of an uploaded file, and how it is compressed. */
export interface Packed {
  start: number;
  length: number;
  method: "none" | "zlib" | "deflate";
}

/** Reads runs of bytes end to end, and returns the part of `bytes` that it filled before the file ended. */
export function readRuns(path: string, { first, length, stride, count }: Runs, bytes: Buffer): Buffer {
  const file = openSync(path, "r");
  try {
    for (let run = 0, filled = 0; run < count; run++) {
      for (let done = 0; done < length; ) {
        const read = readSync(file, bytes, filled, Math.min(2 ** 30, length - done), first + run * stride + done);
        if (read === 0) return bytes.subarray(0, filled);
        done += read;
        filled += read;
      }
    }
    return bytes.subarray(0, length * count);
  } finally {
    closeSync(file);
  }
}

export function readBytes(path: string, first: number, length: number): Buffer {
  return readRuns(path, { first, length, stride: 0, count: 1 }, Buffer.allocUnsafeSlow(length));
}

/** The first bytes that a stretch unpacks to: enough for a header. */
export function readHead(source: Source, { start, length, method }: Packed): Buffer {
  const bytes = readBytes(source.path, start, Math.min(length, HEAD_BYTES));
  if (method === "none") return bytes;
  try {
    const inflate = method === "zlib" ? zlib.inflateSync : zlib.inflateRawSync;
    return inflate(bytes, { finishFlush: zlib.constants.Z_SYNC_FLUSH });
  } catch (error) {
    throw damaged(source, messageOf(error));
  }
}

/** Unpacks a stretch into a file of the workspace, and stops as soon as it outgrows the size that its header gave. */
export async function unpack(
  source: Source,
  { start, length, method }: Packed,
  expected: { bytes: number; crc32?: number },
): Promise<string> {
  const path = join(source.workspace.folder, `array-${randomUUID()}`);
  const inflaters = { none: () => new PassThrough(), zlib: zlib.createInflate, deflate: zlib.createInflateRaw };
  let bytes = 0;
  let crc32 = 0;
  async function* checked(parts: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const part of parts) {
      bytes += part.length;
      if (bytes > expected.bytes) throw damaged(source, "an array is longer than its header says");
      if (expected.crc32 !== undefined) crc32 = zlib.crc32(part, crc32);
      yield part;
    }
  }
  await pipeline(
    createReadStream(source.path, { start, end: start + length - 1, highWaterMark: STREAM_BYTES }),
    inflaters[method]({ chunkSize: STREAM_BYTES }),
    checked,
    createWriteStream(path, { highWaterMark: 4 * STREAM_BYTES }),
  ).catch((error: NodeJS.ErrnoException) => {
    throw error.code?.startsWith("Z_") ? damaged(source, error.message) : error;
  });
  if (bytes < expected.bytes) throw damaged(source, "an array is shorter than its header says");
  if (crc32 !== (expected.crc32 ?? 0)) throw damaged(source, "an array does not match its checksum");
  return path;
}
