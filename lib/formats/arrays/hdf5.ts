import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import { File, ready } from "h5wasm";
import { messageOf, Problem } from "../../problem.ts";
import { damaged, type Source } from "./variable.ts";

/** Opens the file for one piece of work. What the library cannot read becomes a Problem. */
export type Hdf5Reader = <T>(work: (file: File) => T) => T;

/** The part of a file in Emscripten's memory file system that is replaced here. */
interface MemoryNode {
  usedBytes: number;
  stream_ops: object;
}

/**
 * An HDF5 file can name other files as the place of its data. So this uses the build of h5wasm that sees no real file
 * system, and shows it one file, whose reads go to the upload.
 */
export async function hdf5Reader(source: Source): Promise<Hdf5Reader> {
  const library = await ready;
  library.activate_throwing_error_handler();
  const { FS } = library;

  return (work) => {
    const descriptor = openSync(source.path, "r");
    const read = (_: unknown, heap: Int8Array, offset: number, length: number, position: number): number =>
      readSync(descriptor, heap, offset, length, position);
    const name = `/${randomUUID()}`;
    FS.writeFile(name, "");
    const node = FS.lookupPath(name, {}).node as unknown as MemoryNode;
    Object.assign(node, { usedBytes: source.sizeBytes, stream_ops: { ...node.stream_ops, read } });
    try {
      const file = new File(name, "r");
      try {
        return work(file);
      } finally {
        file.close();
      }
    } catch (error) {
      if (error instanceof Problem || (error as NodeJS.ErrnoException).syscall !== undefined) throw error;
      throw damaged(source, causeOf(messageOf(error)));
    } finally {
      FS.unlink(name);
      closeSync(descriptor);
    }
  };
}

/** HDF5 reports a stack of calls, the deepest last. */
function causeOf(message: string): string {
  return [...message.matchAll(/\(\): (.+)/g)].at(-1)?.[1] ?? message.split("\n")[0];
}
