import yauzl from "yauzl";
import { messageOf, Problem } from "../../problem.ts";
import { type Packed, readHead, unpack } from "./bytes.ts";
import { npyVariable } from "./npy.ts";
import { checkVariableCount, damaged, type Source, type Variable } from "./variable.ts";

const methods: Record<number, Packed["method"]> = { 0: "none", 8: "deflate" };

/** The archive's files, without the folders and the notes that macOS adds. */
async function* filesOf(zip: yauzl.ZipFile): AsyncGenerator<yauzl.Entry> {
  for await (const entry of zip.eachEntry()) {
    if (!/\/$|^__MACOSX\/|(^|\/)\.DS_Store$/.test(entry.fileName)) yield entry;
  }
}

/** Whether a zip archive holds .npy files and nothing else. `head` decides for one that has lost its directory. */
export async function isNpz(path: string, head: Buffer): Promise<boolean> {
  try {
    let found = false;
    for await (const { fileName } of filesOf(await yauzl.openPromise(path))) {
      if (!fileName.endsWith(".npy")) return false;
      found = true;
    }
    return found;
  } catch {
    return head.length > 30 && head.toString("latin1", 30, 30 + head.readUInt16LE(26)).endsWith(".npy");
  }
}

export async function listNpz(source: Source): Promise<Variable[]> {
  const variables: Variable[] = [];
  try {
    const zip = await yauzl.openPromise(source.path);
    for await (const entry of filesOf(zip)) {
      const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
      checkVariableCount(source, variables.push(variableOf(source, entry, fileDataStart)));
    }
  } catch (error) {
    if (error instanceof Problem || (error as NodeJS.ErrnoException).syscall !== undefined) throw error;
    throw damaged(source, `its zip directory is unreadable (${messageOf(error).replace(/\.$/, "")})`);
  }
  if (["data", "format", "shape"].every((part) => variables.some(({ name }) => name === part))) {
    const detail = `${source.name} is a SciPy sparse matrix. Save it as LIBSVM, with savemat, or dense with toarray().`;
    throw new Problem("UNSUPPORTED_FORMAT", detail);
  }
  return variables;
}

function variableOf(source: Source, entry: yauzl.Entry, start: number): Variable {
  const method = methods[entry.compressionMethod];
  if (method === undefined || entry.isEncrypted()) {
    const detail = `${source.name} is encrypted, or not compressed by deflate. Save it with numpy.savez_compressed.`;
    throw new Problem("UNSUPPORTED_FORMAT", detail);
  }
  const packed = { start, length: entry.compressedSize, method };
  return npyVariable(source, {
    name: entry.fileName.slice(0, -".npy".length),
    head: readHead(source, packed),
    sizeBytes: entry.uncompressedSize,
    unpack: () => unpack(source, packed, { bytes: entry.uncompressedSize, crc32: entry.crc32 }),
  });
}
