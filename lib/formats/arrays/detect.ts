import { readBytes } from "./bytes.ts";
import { NPY_MAGIC } from "./npy.ts";
import { isNpz } from "./npz.ts";

export type ArrayFormat = "npy" | "npz" | "matlab4" | "matlab5" | "matlab7.3";

/** Whether the file is an .npy, .npz or MATLAB file of any version, by its content. */
export async function isArrayFile(path: string): Promise<boolean> {
  return (await arrayFormatOf(path)) !== undefined;
}

export async function arrayFormatOf(path: string): Promise<ArrayFormat | undefined> {
  const head = readBytes(path, 0, 512);
  const text = head.toString("latin1");
  if (text.startsWith(NPY_MAGIC)) return "npy";
  if (text.startsWith("PK\x03\x04")) return (await isNpz(path, head)) ? "npz" : undefined;
  // The version and the byte order follow a line of free text, which is all that a file cut very short still has.
  const version = text.slice(124, 128);
  if (version === "\x00\x01IM" || version === "\x01\x00MI") return "matlab5";
  if (version === "\x00\x02IM" || version === "\x02\x00MI") return "matlab7.3";
  if (head.length < 128 && /^MATLAB \d\.\d MAT-file/.test(text)) return "matlab5";
  return isMatlab4(head, true) || isMatlab4(head, false) ? "matlab4" : undefined;
}

/** MATLAB 4 has no signature. A matrix starts with its type, two lengths, a complex flag and its name's length. */
function isMatlab4(head: Buffer, littleEndian: boolean): boolean {
  if (head.length < 22) return false;
  const [type, imaginary, nameBytes] = [0, 12, 16].map((at) =>
    littleEndian ? head.readUInt32LE(at) : head.readUInt32BE(at),
  );
  const digits = type - (littleEndian ? 0 : 1000);
  if (digits < 0 || digits > 52 || digits % 10 > 2 || imaginary > 1 || head[19 + nameBytes] !== 0) return false;
  return /^[A-Za-z]\w*$/.test(head.toString("latin1", 20, 19 + nameBytes));
}
