import { type FileHandle, open } from "node:fs/promises";

// A pack is plain data with typed arrays in it: MAGIC, the length of a JSON text as a little-endian uint32, that
// text, in which each array stands as {"$array": kind, "length": n}, and then the arrays' bytes in the same order.
const MAGIC = "ballast-pack-1\n";
const TEXT_START = MAGIC.length + 4;
const IO_BYTES = 2 ** 30;

const arrayKinds = { Float64Array, Float32Array, Int32Array, Uint8Array };
interface ArrayStub {
  $array: keyof typeof arrayKinds;
  length: number;
}

export async function writePack(path: string, value: object): Promise<void> {
  const arrays: ArrayBufferView[] = [];
  const text = JSON.stringify(value, function (this: Record<string, unknown>, key: string, part: unknown) {
    // `part` has been through `toJSON`, which a Buffer has.
    const array = this[key];
    if (!ArrayBuffer.isView(array)) return part;
    arrays.push(array);
    const typed = array as Uint8Array;
    return { $array: typed[Symbol.toStringTag], length: typed.length };
  });
  const head = Buffer.from(`${MAGIC}....${text}`);
  head.writeUInt32LE(head.length - TEXT_START, MAGIC.length);
  await withFile(path, "wx", async (file) => {
    for (const array of [head, ...arrays]) {
      await transfer(array, async (bytes) => (await file.write(bytes)).bytesWritten);
    }
  });
}

/** Arrays of numbers come back on shared memory. Bytes do not, since ONNX Runtime refuses a graph there. */
export function readPack<T>(path: string): Promise<T> {
  return withFile(path, "r", async (file) => {
    const arrays: ArrayBufferView[] = [];
    const value = JSON.parse(await readText(file), (_, part: unknown) => {
      if (typeof part !== "object" || part === null || !("$array" in part)) return part;
      const { $array, length } = part as ArrayStub;
      const Kind = arrayKinds[$array];
      const Memory = $array === "Uint8Array" ? ArrayBuffer : SharedArrayBuffer;
      arrays.push(new Kind(new Memory(length * Kind.BYTES_PER_ELEMENT) as ArrayBuffer));
      return arrays.at(-1);
    }) as T;
    for (const array of arrays) await fill(file, array);
    return value;
  });
}

/** Reads a pack's `summary`, which holds no arrays, and nothing else. */
export function readPackSummary<T extends { summary: unknown }>(path: string): Promise<T["summary"]> {
  return withFile(path, "r", async (file) => (JSON.parse(await readText(file)) as T).summary);
}

async function readText(file: FileHandle): Promise<string> {
  const head = Buffer.alloc(TEXT_START);
  await fill(file, head);
  if (head.toString("latin1", 0, MAGIC.length) !== MAGIC) throw new Error("The file is not a pack of this version");
  const text = Buffer.alloc(head.readUInt32LE(MAGIC.length));
  await fill(file, text);
  return text.toString();
}

function fill(file: FileHandle, array: ArrayBufferView): Promise<void> {
  return transfer(array, async (bytes) => (await file.read(bytes, 0, bytes.length, null)).bytesRead);
}

async function transfer(array: ArrayBufferView, move: (bytes: Uint8Array) => Promise<number>): Promise<void> {
  for (let done = 0; done < array.byteLength; ) {
    const moved = await move(
      new Uint8Array(array.buffer, array.byteOffset + done, Math.min(IO_BYTES, array.byteLength - done)),
    );
    if (moved === 0) throw new Error("The pack ends early");
    done += moved;
  }
}

async function withFile<T>(path: string, flags: string, work: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path, flags);
  return work(file).finally(() => file.close());
}
