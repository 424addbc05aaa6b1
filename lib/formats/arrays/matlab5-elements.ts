import type { NumberArray } from "../stored/append.ts";
import { type NumberKind, type NumberType, numberType } from "./cells.ts";
import { damaged, type Upload } from "./variable.ts";

// The tagged data elements of MathWorks' "MAT-File Format", chapter 1.

export const MATRIX = 14;
export const COMPRESSED = 15;
export const UTF8 = 16;

const numberKinds: Record<number, NumberKind> = {
  1: Int8Array,
  2: Uint8Array,
  3: Int16Array,
  4: Uint16Array,
  5: Int32Array,
  6: Uint32Array,
  7: Float32Array,
  9: Float64Array,
  12: BigInt64Array,
  13: BigUint64Array,
  [UTF8]: Uint8Array,
  17: Uint16Array,
  18: Uint32Array,
};

export interface Element {
  type: number;
  /** Where its data starts in the buffer. */
  start: number;
  length: number;
}

/** Reads one element after another. The buffer may hold only the beginning of the last one. */
export class Elements {
  readonly #file: Upload;
  readonly #bytes: Buffer;
  readonly #littleEndian: boolean;
  #at = 0;

  constructor(file: Upload, bytes: Buffer, littleEndian: boolean) {
    this.#file = file;
    this.#bytes = bytes;
    this.#littleEndian = littleEndian;
  }

  next(): Element {
    const at = this.#at;
    if (at + 8 > this.#bytes.length) throw damaged(this.#file, "a variable ends early");
    const word = this.#wordAt(at);
    // An element of up to four bytes may share its first word between its length and its type.
    if (word >>> 16 > 4) throw damaged(this.#file, "a variable has a malformed tag");
    const element =
      word >>> 16 > 0
        ? { type: word & 0xffff, start: at + 4, length: word >>> 16 }
        : { type: word, start: at + 8, length: this.#wordAt(at + 4) };
    this.#at = Math.ceil((element.start + element.length) / 8) * 8;
    return element;
  }

  /** Goes on inside the element, rather than after it. */
  enter({ start }: Element): void {
    this.#at = start;
  }

  /** The elements that an element holds. */
  within(element: Element): Elements {
    return new Elements(this.#file, this.bytesOf(element), this.#littleEndian);
  }

  bytesOf({ start, length }: Element): Buffer {
    if (start + length > this.#bytes.length) throw damaged(this.#file, "a variable ends early");
    return this.#bytes.subarray(start, start + length);
  }

  typeOf({ type, length }: Element): NumberType {
    const Kind = numberKinds[type];
    if (Kind === undefined || length % Kind.BYTES_PER_ELEMENT !== 0) {
      throw damaged(this.#file, "a variable has a malformed tag");
    }
    return numberType(Kind, this.#littleEndian);
  }

  numbersOf(element: Element): NumberArray {
    // A copy is aligned, and may have its bytes swapped.
    return this.typeOf(element).decode(Buffer.from(this.bytesOf(element)));
  }

  #wordAt(at: number): number {
    return this.#littleEndian ? this.#bytes.readUInt32LE(at) : this.#bytes.readUInt32BE(at);
  }
}
