// Runs on every thread.
import { isUtf8 } from "node:buffer";
import { writeFile } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { serialize } from "node:v8";
import type { Seat, ThreadTask } from "../../ml/parallel/threads.ts";
import { TOTALS } from "../cells/layout.ts";
import { countLabel, type Surveyed } from "../cells/load.ts";
import { missingValues } from "../cells/missing.ts";
import { type CellReader, type ColumnPlan, readersOf } from "../cells/plan.ts";
import { Survey } from "../cells/survey.ts";
import { type PlannedGroup, type ReadColumn, writePlanned } from "../cells/write.ts";
import type { DatasetOptions } from "../options.ts";
import type { GroupFile } from "../stored/row-groups.ts";
import type { Labels } from "../table/labels.ts";
import { splitAlone, swallowedWidth, tidy } from "../text/fields.ts";
import { type Block, type Cursor, stop, takeBlock } from "./cursor.ts";
import { BlockSplitter, SPELLING_WORDS, type SplitRows } from "./splitter.ts";

/** One pass over a file's records, which surveys them and writes them under the given plans. */
export interface Pass {
  cursor: Cursor;
  delimiter: string;
  blockBytes: number;
  options: DatasetOptions;
  plans: ColumnPlan[];
  label: number;
  /** A spelling that it lacks is a class of its own. */
  classOf: Labels["classOf"];
  mostSpellings: number;
  file: GroupFile;
  /** Each thread leaves its `Findings` in a file of this name and its seat's number. */
  findingsPath: string;
  /** Receives the number of threads. */
  seats: Int32Array;
}

export interface Findings extends Surveyed {
  groups: (PlannedGroup & { line: number })[];
  /** The last row's group, by its line, and whether that row starts with a word such as Total. */
  last: { line: number; isTotals: boolean };
  /** The first line of a block that is left to the row reader. Infinity if there is none. */
  stoppedAt: number;
}

const wordsOf = (values: Float64Array): Uint32Array =>
  new Uint32Array(values.buffer, values.byteOffset, 2 * values.length);

/** Puts each spelling's value in the cells that refer to it. */
function resolve(values: Float64Array, meanings: Float64Array): void {
  const words = wordsOf(values);
  for (let i = 0; i < values.length; i++) if (Number.isNaN(values[i])) values[i] = meanings[words[2 * i]];
}

/** The first cell of a row that is not blank: its text, or null for a bare value. */
function firstFilled(columns: Float64Array[], texts: string[], row: number): string | null | undefined {
  for (const values of columns) {
    const text = Number.isNaN(values[row]) ? texts[wordsOf(values)[2 * row]] : null;
    if (text !== "") return text;
  }
  return undefined;
}

function labelledRows(columns: ReadColumn[], label: number): ReadColumn[] {
  const labels = columns[label].values;
  if (!labels.includes(NaN)) return columns;
  const kept = Array.from(labels.keys()).filter((row) => !Number.isNaN(labels[row]));
  return columns.map(({ values, texts }) => {
    for (let i = 0; i < kept.length; i++) values[i] = values[kept[i]];
    return { values: values.subarray(0, kept.length), texts };
  });
}

/** Takes the kernel's output through the rules that every cell of a small file goes through. */
class BlockReader {
  readonly found: Findings;
  readonly splitter: BlockSplitter;
  readonly #pass: Pass;
  readonly #readers: CellReader[];

  constructor(pass: Pass) {
    const { plans, options, classOf } = (this.#pass = pass);
    const missing = missingValues(options);
    const surveys = plans.map(() => new Survey(missing));
    this.found = {
      surveys,
      labels: new Map(),
      rows: 0,
      groups: [],
      last: { line: 0, isTotals: false },
      stoppedAt: Infinity,
    };
    this.splitter = new BlockSplitter(pass.delimiter, plans, pass.blockBytes, [...missing.inNumbers]);
    this.#readers = readersOf(plans, options);
    this.#readers[pass.label] = (cell) =>
      classOf.has(cell as string) ? classOf.get(cell as string)! : (cell as string);
  }

  /** False if the block holds something that only the row reader can judge, which is nearly always a fault. */
  read({ line, length }: Block): boolean {
    const bytes = this.splitter.text.subarray(0, length);
    if (length === 0 || bytes.includes(0) || !isUtf8(bytes)) return false;
    for (let at = 0, first = line; at < length; ) {
      const rows = this.splitter.split(at, length);
      const texts = rows && this.#textsOf(rows);
      if (!texts || !this.#survey(rows, texts, first)) return false;
      this.#write(rows, texts, first);
      [at, first] = [rows.end, first + rows.lines];
    }
    return true;
  }

  #textsOf({ spellings }: SplitRows): string[] | undefined {
    const { delimiter, plans } = this.#pass;
    const texts: string[] = [];
    for (let at = 0; at < spellings.length; at += SPELLING_WORDS) {
      const field = this.splitter.field(spellings[at], spellings[at + 1]);
      // Lines that are split at spaces are trimmed first, of any kind of space.
      if (delimiter === " " && /[^\S ]/.test(field)) return undefined;
      const isQuoted = field.includes('"');
      if (isQuoted && /[\r\n]/.test(field)) {
        const value = field.slice(field.indexOf('"') + 1, field.lastIndexOf('"'));
        if (swallowedWidth(value, spellings[at + 2], delimiter) >= plans.length) return undefined;
      }
      const text = isQuoted ? splitAlone(field, delimiter)?.cells[0] : tidy(field);
      if (typeof text !== "string") return undefined;
      texts.push(text);
    }
    return texts;
  }

  #survey({ columns, spellings }: SplitRows, texts: string[], firstLine: number): boolean {
    const { found } = this;
    const { label, plans, mostSpellings } = this.#pass;
    const rows = columns[0].length;
    const bare = plans.map(() => rows);
    texts.forEach((text, i) => {
      const at = i * SPELLING_WORDS;
      const [j, line, count] = [spellings[at + 2], firstLine + spellings[at + 3], spellings[at + 4]];
      if (j === label) countLabel(found, text, line, count);
      else found.surveys[j].add(text, line, count);
      bare[j] -= count;
    });
    bare.forEach((count, j) => (found.surveys[j].counts[plans[j].type === "time" ? "date" : "number"] += count));
    found.rows += rows;
    if (rows > 0) found.last = { line: firstLine, isTotals: TOTALS.test(firstFilled(columns, texts, rows - 1) ?? "") };
    // The kernel passes over only the usual spellings of a blank row.
    const hasBlankRow =
      found.labels.has("") && columns[0].some((_, row) => firstFilled(columns, texts, row) === undefined);
    return !hasBlankRow && found.labels.size <= mostSpellings;
  }

  #write({ columns, spellings }: SplitRows, texts: string[], line: number): void {
    const { file, plans, label } = this.#pass;
    const read = columns.map((values): ReadColumn => ({ values, texts: [] }));
    const meanings = new Float64Array(texts.length);
    const listed = new Set<number>();
    texts.forEach((text, i) => {
      const j = spellings[i * SPELLING_WORDS + 2];
      const value = this.#readers[j](text);
      meanings[i] = typeof value === "string" ? read[j].texts.push(value) - 1 : (value ?? NaN);
      listed.add(j);
    });
    for (const j of listed) resolve(columns[j], meanings);
    const kept = labelledRows(read, label);
    const mayBeInfinite = meanings.includes(Infinity) || meanings.includes(-Infinity);
    if (kept[0].values.length > 0) this.found.groups.push({ ...writePlanned(file, plans, kept, mayBeInfinite), line });
  }
}

export async function readBlocks(pass: Pass, seat: Seat): Promise<void> {
  const reader = new BlockReader(pass);
  const { found, splitter } = reader;
  try {
    for (let block = takeBlock(pass.cursor, splitter); block; block = takeBlock(pass.cursor, splitter)) {
      if (!reader.read(block)) {
        found.stoppedAt = block.line;
        break;
      }
      // The flushes are started from the event loop.
      await setImmediate();
    }
  } finally {
    stop(pass.cursor);
    splitter.close();
  }
  pass.seats[0] = seat.count;
  await writeFile(`${pass.findingsPath}${seat.index}`, serialize(found));
}

export const passTask: ThreadTask<Pass> = { moduleUrl: import.meta.url, work: readBlocks };
