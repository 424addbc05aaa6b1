import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { open, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { crc32, createGunzip } from "node:zlib";
import yauzl from "yauzl";
import { messageOf, Problem } from "../problem.ts";
import { isArrayFile } from "./arrays/detect.ts";
import { type Job, overLimit, quote, quoteSome, type Upload } from "./job.ts";
import { checkRoom, MOST_EXPANSION } from "./room.ts";

export interface Unpacked extends Upload {
  /** From the outside in. */
  layers: ("gzip" | "zip")[];
  entry?: string;
  isWorkbook?: boolean;
}

interface Unpacking extends Job {
  /** What all layers together may still unpack to, for the upload's size. */
  budgetBytes: number;
  checkStart: (file: Unpacked) => Promise<void>;
}

/** Any upload may unpack to this much before it gets a closer look. */
const FREE_BYTES = 2 ** 28;
const MOST_ENTRIES = 10_000;
const STRAY = /(^|\/)(__MACOSX\/|\.[^./]|thumbs\.db$|desktop\.ini$)|\/$/i;
const NOTES = /(^|\/)(readme|licen[cs]e|index$)[^/]*$|\.(names|md|pdf|html?|docx?|png|jpe?g)$/i;

/** The first bytes of a file, one character a byte. */
export async function readHead(path: string, count: number): Promise<string> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(count), position: 0 });
    return buffer.toString("latin1", 0, bytesRead);
  } finally {
    await file.close();
  }
}

function tooLarge({ limits }: Job): Problem {
  return overLimit("The file unpacks to more bytes", "unpackedBytes", limits);
}

async function packingOf(path: string): Promise<"gzip" | "zip" | undefined> {
  const head = await readHead(path, 4);
  if (head.startsWith("\x1f\x8b")) return "gzip";
  return ["PK\x03\x04", "PK\x05\x06"].includes(head) ? "zip" : undefined;
}

/** Writes under a name of our own, so that no name in an archive reaches the file system. */
async function save(source: AsyncIterable<Buffer>, name: string, job: Unpacking): Promise<string> {
  const path = join(job.workspace.folder, randomUUID());
  let bytes = 0;
  async function* counted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      if ((bytes += chunk.length) > job.limits.unpackedBytes) throw tooLarge(job);
      if ((job.budgetBytes -= chunk.length) < 0) {
        const detail = `The file's layers unpack to over ${MOST_EXPANSION} times its size. Pack the table only once.`;
        throw new Problem("LIMIT_EXCEEDED", detail);
      }
      if (bytes % (FREE_BYTES / 2) < chunk.length) {
        await checkRoom(job.workspace.folder, bytes, bytes);
        if (bytes < FREE_BYTES && !(await packingOf(path))) await job.checkStart({ path, name, layers: [] });
      }
      yield chunk;
    }
  }
  await pipeline(source, counted, createWriteStream(path, { highWaterMark: 2 ** 22 }));
  return path;
}

async function gunzip(file: Unpacked, job: Unpacking): Promise<Unpacked> {
  const inflater = createGunzip({ chunkSize: 2 ** 20 });
  const feeding = pipeline(createReadStream(file.path, { highWaterMark: 2 ** 20 }), inflater);
  // A failure on either side destroys the inflater, and `save` reports it.
  feeding.catch(() => {});
  const name = file.name.replace(/\.gz(ip)?$/i, "");
  return { ...file, path: await save(inflater, name, job), name, layers: [...file.layers, "gzip"] };
}

function chooseEntry(names: string[], wanted: string | undefined): string {
  const files = names.filter((name) => !STRAY.test(name));
  const named = files.filter((name) => name === wanted || name.endsWith(`/${wanted}`));
  if (wanted !== undefined && named.length > 0) return named.find((name) => name === wanted) ?? named[0];
  const tables = files.length > 1 ? files.filter((name) => !NOTES.test(name)) : files;
  if (tables.length === 0) throw new Problem("UNSUPPORTED_FORMAT", "The zip archive holds no table.");
  if (tables.length === 1 && (wanted === undefined || /\.(zip|gz)$/i.test(tables[0]))) return tables[0];
  const cause = wanted === undefined ? "holds several files" : `has no file ${quote(wanted)}`;
  const detail = `The zip archive ${cause}. Set \`entry\` to one of ${quoteSome(tables, 20)}.`;
  throw new Problem("AMBIGUOUS_FILE", detail, "options.entry");
}

/** The library checks an entry's size, but not its checksum. */
async function* readEntry(zip: yauzl.ZipFile, entry: yauzl.Entry): AsyncGenerator<Buffer> {
  let checksum = 0;
  for await (const chunk of await zip.openReadStreamPromise(entry)) {
    checksum = crc32(chunk, checksum);
    yield chunk;
  }
  if (checksum !== entry.crc32) throw new Error("a checksum does not match");
}

async function unzip(file: Unpacked, wanted: string | undefined, job: Unpacking): Promise<Unpacked> {
  const zip = await yauzl.openPromise(file.path, { autoClose: false, decodeStrings: false });
  try {
    if (zip.entryCount > MOST_ENTRIES) {
      throw new Problem("UNSUPPORTED_FORMAT", `The zip archive holds ${zip.entryCount} files. Send the table alone.`);
    }
    const entries = new Map<string, yauzl.Entry>();
    for await (const entry of zip.eachEntry()) entries.set(entry.fileNameRaw.toString().replaceAll("\\", "/"), entry);
    if (entries.has("xl/workbook.xml")) {
      const bytes = [...entries.values()].reduce((sum, entry) => sum + entry.uncompressedSize, 0);
      if (bytes > job.limits.unpackedBytes) throw tooLarge(job);
      await checkWorkbook(zip, [...entries.values()], bytes, job);
      return { ...file, isWorkbook: true };
    }
    if (entries.has("[Content_Types].xml") || entries.has("mimetype")) {
      throw new Problem("UNSUPPORTED_FORMAT", "This kind of office document is not read. Save it as .xlsx or CSV.");
    }
    const name = chooseEntry([...entries.keys()], wanted);
    const entry = entries.get(name)!;
    if (entry.isEncrypted()) throw new Problem("UNREADABLE_FILE", "The zip archive has a password. Send it without.");
    if (entry.uncompressedSize > job.limits.unpackedBytes) throw tooLarge(job);
    await checkRoom(job.workspace.folder, entry.uncompressedSize);
    const path = await save(readEntry(zip, entry), name, job);
    return { path, name, entry: name, layers: [...file.layers, "zip"] };
  } finally {
    zip.close();
  }
}

/** A workbook is parsed in memory, where its XML takes several times its size. */
async function checkWorkbook(zip: yauzl.ZipFile, entries: yauzl.Entry[], bytes: number, job: Job): Promise<void> {
  const mostBytes = Math.min(job.workspace.memoryBytes / 8, 500 * 2 ** 20);
  if (bytes > mostBytes) {
    const detail = `The workbook unpacks to ${bytes} bytes, and ${Math.floor(mostBytes)} fit in memory. Save it as CSV.`;
    throw new Problem("LIMIT_EXCEEDED", detail);
  }
  // Reading an entry to its end proves the size that it declares.
  for (const entry of entries) for await (const _ of readEntry(zip, entry));
}

/**
 * Takes off layers of gzip and zip, found by content. `entry` chooses among the files of an archive. `checkStart` may
 * refuse a large file by its start, before the rest is unpacked.
 */
export async function unpack(
  upload: Upload,
  entry: string | undefined,
  checkStart: Unpacking["checkStart"],
  given: Job,
): Promise<Unpacked> {
  const job = { ...given, checkStart, budgetBytes: FREE_BYTES + MOST_EXPANSION * (await stat(upload.path)).size };
  let file: Unpacked = { ...upload, layers: [] };
  while (!file.isWorkbook) {
    const packing = await packingOf(file.path);
    const isGzip = packing === "gzip";
    if (!packing || (!isGzip && (await isArrayFile(file.path)))) break;
    const outer = file;
    try {
      file = await (isGzip ? gunzip(outer, job) : unzip(outer, entry, job));
    } catch (error) {
      if (error instanceof Problem || (error as NodeJS.ErrnoException).syscall) throw error;
      const detail = `The ${isGzip ? "gzip file" : "zip archive"} is damaged or cut short: ${messageOf(error)}.`;
      throw new Problem("UNREADABLE_FILE", detail);
    }
    if (file.layers.length > job.limits.nesting) throw overLimit("Archives are nested deeper", "nesting", job.limits);
    if (outer.layers.length > 0 && !file.isWorkbook) await rm(outer.path);
  }
  return file;
}
