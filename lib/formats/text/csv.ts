import { Problem } from "../../problem.ts";
import { ingestBlocks } from "../blocks/ingest.ts";
import { readDate } from "../cells/dates.ts";
import { LAYOUT_ROWS } from "../cells/header.ts";
import { commonest, findLayout, isBlankRow, LateColumn, type Layout, tableRows } from "../cells/layout.ts";
import { ingestCells } from "../cells/load.ts";
import { readNumber } from "../cells/numbers.ts";
import type { CellSource, Row } from "../cells/source.ts";
import type { Job } from "../job.ts";
import type { Profile } from "../profile.ts";
import { alignNames, requoted, usesSingleQuotes } from "./dialects.ts";
import { FieldSplitter } from "./fields.ts";
import { type Lines, LONGEST_RECORD_CHARS, readLines, type TextFile } from "./lines.ts";

/** In order of preference, where several fit equally well. */
const DELIMITERS = ["\t", ";", "|", ","];
/** The sample ends once it has this much text and enough rows to find the layout, or once it has the most. */
const SAMPLE_CHARS = 2 ** 17;
const MOST_SAMPLE_CHARS = 2 ** 21;
const FEWEST_SAMPLE_LINES = 10;

/** The lines below those that `skipRows` names. */
async function* linesBelow(file: TextFile, skipRows = 0): AsyncGenerator<Lines> {
  for await (const { first, texts } of readLines(file)) {
    const skipped = Math.max(0, skipRows + 1 - first);
    if (skipped < texts.length) yield { first: first + skipped, texts: texts.slice(skipped) };
  }
}

async function readSample(file: TextFile, { options }: Job): Promise<Lines & { isAll: boolean }> {
  const sample = { first: 0, texts: [] as string[], isAll: true };
  let [chars, filled] = [0, 0];
  for await (const { first, texts } of linesBelow(file, options.skipRows)) {
    const enough = chars > SAMPLE_CHARS && filled >= (chars > MOST_SAMPLE_CHARS ? FEWEST_SAMPLE_LINES : LAYOUT_ROWS);
    if (enough || chars > LONGEST_RECORD_CHARS || sample.texts.length > SAMPLE_CHARS)
      return { ...sample, isAll: false };
    sample.first ||= first;
    for (const text of texts) {
      sample.texts.push(text);
      chars += text.length + 1;
      if (text !== "") filled++;
    }
  }
  return sample;
}

/** Room for empty fields after the last column, and for telling that the limit is passed. */
const splitterFor = (delimiter: string, { limits }: Job): FieldSplitter =>
  new FieldSplitter(delimiter, limits.columns + 2);

interface Fit {
  /** The share of lines that it splits into one number of fields. */
  even: number;
  /** The shares of cells that are then numbers or dates, and that are text with another delimiter in it. */
  values: number;
  unsplit: number;
}

function fitOf(delimiter: string, texts: string[], job: Job): Fit {
  const splitter = splitterFor(delimiter, job);
  const rows: Row[] = [];
  for (const [i, text] of texts.entries()) {
    try {
      rows.push(...splitter.split({ first: i, texts: [text] }));
    } catch {
      rows.push({ line: i, cells: [text] });
    }
  }
  const widths = rows.map(({ cells }) => cells.length).filter((width) => width > 1);
  if (widths.length === 0) return { even: 0, values: 0, unsplit: 0 };
  const width = commonest(widths);
  const cells = rows.slice(-5).flatMap((row) => row.cells.slice(0, 50) as string[]);
  const words = cells.filter((cell) => !readNumber(cell) && !readDate(cell));
  return {
    even: widths.filter((other) => other === width).length / rows.length,
    values: 1 - words.length / cells.length,
    unsplit: words.filter((word) => DELIMITERS.some((other) => word.includes(other))).length / cells.length,
  };
}

function findDelimiter({ texts: all }: Lines, job: Job): string {
  const texts = all.filter((text) => text.trim() !== "").slice(0, LAYOUT_ROWS);
  if (texts.length === 0) throw new Problem("UNUSABLE_DATA", "The file has no rows of data.");
  const declared = /^"?sep=(.)"?$/i.exec(texts[0])?.[1];
  if (declared) return declared;
  const fits = [...DELIMITERS, " "]
    .filter((delimiter) => texts.some((text) => text.includes(delimiter)))
    .map((delimiter) => ({ delimiter, ...fitOf(delimiter, texts, job) }))
    .filter(
      ({ delimiter, even, values }) => even > (delimiter === " " ? 0.5 : 0.2) && (delimiter !== " " || values > 0),
    );
  // Spaces also follow commas and lie inside values, so they count only where they explain clearly more.
  const score = ({ delimiter, even, unsplit }: Fit & { delimiter: string }): number =>
    even - unsplit / 2 - (delimiter === " " ? 0.3 : 0);
  const [best] = fits.sort((a, b) => score(b) - score(a));
  const spaces = fits.find(({ delimiter }) => delimiter === " ");
  // In `0,5 1,25`, commas split the lines as evenly as spaces do, but into fewer numbers.
  if (best?.delimiter === "," && spaces && spaces.even >= best.even && spaces.values > best.values) {
    if (!/,\D|\D,/.test(texts.slice(-5).join("\n"))) return " ";
  }
  if (best) return best.delimiter;
  const detail =
    "The file is no table that Ballast reads: no comma, semicolon, tab, bar or space splits its lines evenly. " +
    "Set `delimiter`, or `format` if it is not CSV.";
  throw new Problem("UNSUPPORTED_FORMAT", detail, "options.delimiter");
}

/** How a file's lines are split, and its first rows. */
interface Sampled {
  file: TextFile;
  delimiter: string;
  singleQuotes: boolean;
  rows: Row[];
  isAll: boolean;
}

async function* readRows({ file, delimiter, singleQuotes }: Sampled, layout: Layout, job: Job): AsyncGenerator<Row[]> {
  const splitter = splitterFor(delimiter, job);
  for await (const lines of linesBelow(file, layout.firstLine - 1)) {
    yield splitter.split(singleQuotes ? requoted(lines, delimiter) : lines);
  }
  splitter.end();
}

async function ingestTable(sampled: Sampled, layout: Layout, job: Job): Promise<Profile> {
  const { file, delimiter, isAll } = sampled;
  const { skipFooter } = job.options;
  const { names, header, skipRows } = layout;
  const source: CellSource = {
    names,
    lineWord: "line",
    rows: () => tableRows(isAll ? [sampled.rows] : readRows(sampled, layout, job), layout, "line", job),
    reading: { format: "csv", encoding: file.encoding, delimiter, header, skipRows, ...(skipFooter && { skipFooter }) },
  };
  if (sampled.singleQuotes || (isAll && job.blockBytes === undefined)) return ingestCells(source, job);
  const checkFrom = async (firstLine: number): Promise<void> => {
    // Whether a last row holds totals depends on the rows above.
    const [rest, lenient] = [
      { ...layout, firstLine },
      { ...job, options: { ...job.options, skipFooter: skipFooter ?? 0 } },
    ];
    for await (const _ of tableRows(readRows(sampled, rest, job), rest, "line", lenient));
  };
  const rows = sampled.rows.filter(({ line }) => line >= layout.firstLine);
  return (await ingestBlocks({ file, delimiter, source, layout, rows, checkFrom }, job)) ?? ingestCells(source, job);
}

export async function ingestCsv(file: TextFile, job: Job): Promise<Profile> {
  const { skipFooter, header } = job.options;
  const sample = await readSample(file, job);
  const { isAll } = sample;
  const delimiter = job.options.delimiter ?? findDelimiter(sample, job);
  const singleQuotes = usesSingleQuotes(sample, delimiter);
  const splitter = splitterFor(delimiter, job);
  const isSeparatorNote = ({ line }: Row): boolean => line === 1 && /^"?sep=."?$/i.test(sample.texts[0]);
  const split = splitter
    .split(singleQuotes ? requoted(sample, delimiter) : sample)
    .filter((row) => !isBlankRow(row) && !isSeparatorNote(row));
  if (isAll) splitter.end();
  const rows = header === false ? split : alignNames(split, sample);
  const seen = rows.slice(0, isAll && skipFooter ? -skipFooter : undefined);
  for (let layout = findLayout(seen, "line", job); ; ) {
    try {
      return await ingestTable({ file, delimiter, singleQuotes, rows, isAll }, layout, job);
    } catch (error) {
      if (!(error instanceof LateColumn)) throw error;
      seen.push(error.row);
      const wider = findLayout(seen, "line", job);
      if (wider.names.length <= layout.names.length) throw error;
      layout = wider;
    }
  }
}
