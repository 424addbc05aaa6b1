import { loadKernel } from "../../ml/kernels/load.ts";
import { returnMemory, roundUp, takeMemory } from "../../ml/kernels/memory.ts";
import { readDate } from "../cells/dates.ts";
import { readNumber } from "../cells/numbers.ts";
import type { ColumnPlan } from "../cells/plan.ts";
import { groupRows } from "../stored/row-groups.ts";

interface Kernel extends Record<"lineCount" | "rowCount" | "spellingCount" | "MOST_EXPONENT", { value: number }> {
  bindColumns(delimiter: number, width: number, modes: number, shapes: number, powers: number): void;
  bindGaps(at: number, count: number): void;
  bindOutput(cells: number, rows: number, list: number, listLength: number, slots: number, slotCount: number): void;
  cut(from: number, to: number): number;
  split(from: number, to: number): number;
}

/** Some consecutive rows, which the next call of `split` overwrites. */
export interface SplitRows {
  end: number;
  lines: number;
  /** A cell that is no bare value is a NaN, whose low word is the number of its spelling. */
  columns: Float64Array[];
  /** In order of first appearance, `SPELLING_WORDS` each: start, end, column, first line from 0, count. */
  spellings: Uint32Array;
}

export const SPELLING_WORDS = 5;
/** The kernel's constants lie below this. */
const FIRST_FREE_BYTE = 4096;
const POWERS_BYTES = 4096;
const SHAPES_BYTES = 128;
/** The kernel looks a little way past the text's end. */
const MARGIN_BYTES = 64;

function layOut(width: number, blockBytes: number, gapCount: number) {
  let sizeBytes = FIRST_FREE_BYTE;
  const take = (bytes: number): number => (sizeBytes += roundUp(bytes, 64)) - roundUp(bytes, 64);
  // An odd number of cache lines a column keeps the cells of one row from evicting one another.
  const rows = roundUp(groupRows(blockBytes / 4, width), 16) + 8;
  const slotCount = 2 ** Math.ceil(Math.log2(Math.max(blockBytes / 16, 16 * width)));
  const at = {
    powers: take(POWERS_BYTES),
    gaps: take(8 * gapCount),
    modes: take(width),
    shapes: take(SHAPES_BYTES * width),
    text: take(blockBytes + 2 * MARGIN_BYTES) + MARGIN_BYTES,
    cells: take(8 * rows * width),
    list: take((4 * SPELLING_WORDS * slotCount) / 2),
    slots: take(4 * slotCount),
  };
  return { at, rows, slotCount, sizeBytes };
}

export function splitterBytes(width: number, blockBytes: number): number {
  return layOut(width, blockBytes, 0).sizeBytes;
}

let powersOfTen: BigUint64Array | undefined;

/** The leading 64 bits of each power of ten from 10^−most to 10^most. */
function leadingBits(most: number): BigUint64Array {
  return BigUint64Array.from({ length: 2 * most + 1 }, (_, i) => {
    const scaled = ((10n ** BigInt(i)) << BigInt(4 * most + 64)) / 10n ** BigInt(most);
    return scaled >> BigInt(scaled.toString(2).length - 64);
  });
}

function modeOf({ type, decimal = "." }: ColumnPlan): number {
  return type === "categorical" ? 0 : type === "time" ? 1 : decimal.charCodeAt(0);
}

/** One thread's instance of the CSV kernel. Positions count from the start of `text`. */
export class BlockSplitter {
  /** A block of the file goes here. It has room for one more line feed. */
  readonly text: Buffer;
  readonly #memory: WebAssembly.Memory;
  readonly #kernel: Kernel;
  readonly #layout: ReturnType<typeof layOut>;
  readonly #width: number;
  readonly #bytes: Buffer;

  /** `missing` are the caller's marks for missing, which may look like values. */
  constructor(delimiter: string, plans: ColumnPlan[], blockBytes: number, missing: string[]) {
    const gaps = missing
      .flatMap((text) => [readNumber(text)?.["."] ?? NaN, readNumber(text)?.[","] ?? NaN, readDate(text)?.ymd ?? NaN])
      .filter(Number.isFinite);
    this.#width = plans.length;
    const { at, rows, slotCount, sizeBytes } = (this.#layout = layOut(plans.length, blockBytes, gaps.length));
    const { buffer } = (this.#memory = takeMemory(sizeBytes));
    const kernel = (this.#kernel = loadKernel<Kernel>("csv", this.#memory));
    new BigUint64Array(buffer, at.powers).set((powersOfTen ??= leadingBits(kernel.MOST_EXPONENT.value)));
    new Float64Array(buffer, at.gaps).set(gaps);
    this.#bytes = Buffer.from(buffer);
    this.#bytes.set(plans.map(modeOf), at.modes);
    this.#bytes.write("\n", at.text - 1);
    this.text = this.#bytes.subarray(at.text, at.text + blockBytes + 1);
    kernel.bindColumns(delimiter.charCodeAt(0), plans.length, at.modes, at.shapes, at.powers);
    kernel.bindGaps(at.gaps, gaps.length);
    kernel.bindOutput(at.cells, rows, at.list, slotCount / 2, at.slots, slotCount);
  }

  /** The whole records among the first `length` bytes. */
  cut(length: number): { end: number; lines: number } {
    const { text } = this.#layout.at;
    return { end: this.#kernel.cut(text, text + length) - text, lines: this.#kernel.lineCount.value };
  }

  /** As many of the records as fit in a row group. Undefined if one has too few or too many fields. */
  split(from: number, to: number): SplitRows | undefined {
    const { at, rows } = this.#layout;
    const { buffer } = this.#memory;
    const end = this.#kernel.split(at.text + from, at.text + to);
    if (end === 0) return undefined;
    const { lineCount, rowCount, spellingCount } = this.#kernel;
    const column = (_: unknown, j: number): Float64Array =>
      new Float64Array(buffer, at.cells + 8 * rows * j, rowCount.value);
    return {
      end: end - at.text,
      lines: lineCount.value,
      columns: Array.from({ length: this.#width }, column),
      spellings: new Uint32Array(buffer, at.list, SPELLING_WORDS * spellingCount.value),
    };
  }

  /** The field between a spelling's start and end, as the file has it. */
  field(start: number, end: number): string {
    return this.#bytes.toString("utf8", start, end);
  }

  close(): void {
    returnMemory(this.#memory);
  }
}
