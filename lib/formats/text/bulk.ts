import { createWriteStream } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { DOUBLE, DuckDBScalarFunction, INTEGER, VARCHAR } from "@duckdb/node-api";
import { Problem } from "../../problem.ts";
import { DAY_MS } from "../cells/dates.ts";
import { type Layout, TOTALS } from "../cells/layout.ts";
import { surveyColumns } from "../cells/load.ts";
import { missingValues } from "../cells/missing.ts";
import { readNumber } from "../cells/numbers.ts";
import { type ColumnPlan, planColumns, proven, readingOf } from "../cells/plan.ts";
import type { CellSource, Row } from "../cells/source.ts";
import type { Survey } from "../cells/survey.ts";
import { sqlText } from "../duckdb.ts";
import type { Job, SqlJob } from "../job.ts";
import { type Profile, storedName } from "../profile.ts";
import { assignRoles, type Roles } from "../table/roles.ts";
import { type Draft, type DraftColumn, finishDraft, writeDraft } from "../table/store.ts";
import type { Written } from "../table/write.ts";
import { tidy } from "./fields.ts";
import { readText, type TextFile } from "./lines.ts";

export interface SampledCsv {
  file: TextFile;
  source: CellSource;
  layout: Layout;
  sampleRows: Row[];
}

/** What the first rows suggest. */
interface Guess {
  roles: Roles;
  rows: Row[];
  surveys: Survey[];
  plans: ColumnPlan[];
}

/** DuckDB's reader spends more on each column of a wider file than it saves on the cells. */
const MOST_COLUMNS = 2000;
const ISO_DAY = String.raw`\d{4}-\d\d-\d\d`;
const ISO_TIME = String.raw`${ISO_DAY}([T ]\d\d:\d\d:\d\d(\.\d{1,6})?Z?)?`;
/** How much of either end of the file is looked at before it goes to DuckDB. */
const EDGE_BYTES = 2 ** 18;

async function guess({ source, layout, sampleRows }: SampledCsv, trial: Job): Promise<Guess | undefined> {
  const roles = assignRoles(source.names, undefined, trial);
  const rows = sampleRows.filter(({ line }) => line >= layout.firstLine);
  const fields = rows[0].cells.length;
  if (fields < source.names.length || rows.some(({ cells }) => cells.length !== fields)) return undefined;
  const { surveys } = await surveyColumns({ ...source, rows: () => [rows] }, roles, trial);
  try {
    return { roles, rows, surveys, plans: planColumns(source, surveys, roles, trial) };
  } catch (error) {
    // Later rows may settle what the first leave open.
    if (error instanceof Problem) return undefined;
    throw error;
  }
}

async function asUtf8(file: TextFile, { workspace }: Job): Promise<string> {
  if (file.encoding === "utf-8") return file.path;
  const path = join(workspace.folder, "utf-8.csv");
  await pipeline(readText(file), createWriteStream(path));
  return path;
}

/** DuckDB miscounts the lines above the data, and so loses rows, where quotes span them or their ends differ. */
async function canSkipToData({ file, layout: { firstLine } }: SampledCsv): Promise<boolean> {
  let head = "";
  for await (const text of readText(file)) if ((head += text).length > EDGE_BYTES) break;
  const ends = head.match(/\r\n|\r|\n/g)?.slice(0, firstLine) ?? [];
  if (ends.length < firstLine || new Set(ends).size > 1) return false;
  return head.split(ends[0], firstLine - 1).every((line) => line.split('"').length % 2 === 1);
}

async function endsInTotals(path: string): Promise<boolean> {
  const file = await open(path);
  try {
    const position = Math.max(0, (await file.stat()).size - EDGE_BYTES);
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(EDGE_BYTES), position });
    const lines = buffer.toString("latin1", 0, bytesRead).split(/[\r\n]/);
    return TOTALS.test(lines.findLast((line) => /\w/.test(line))?.replace(/^\W+/, "") ?? "");
  } finally {
    await file.close();
  }
}

/** Lets SQL call a column's plan, for the spellings of numbers and dates that DuckDB's casts do not know. */
function registerPlans(plans: ColumnPlan[], { db }: SqlJob): void {
  db.registerScalarFunction(
    DuckDBScalarFunction.create({
      name: "read_cell",
      parameterTypes: [VARCHAR, INTEGER],
      returnType: DOUBLE,
      mainFunction(info, input, output) {
        const texts = input.getColumnVector(0);
        const plan = plans[input.getColumnVector(1).getItem(0) as number];
        for (let i = 0; i < input.rowCount; i++) {
          const value = plan?.read(tidy((texts.getItem(i) as string | null) ?? ""));
          const hasLateClock = plan?.whole && (value as number) % DAY_MS !== 0;
          if (Number.isNaN(value) || hasLateClock) return info.setError("A cell does not fit its column.");
          output.setItem(i, value);
        }
        output.flush();
      },
    }),
  );
}

/** The SQL twin of `tidy`, which gives up on the rare forms. */
function tidyText(name: string, gaps: Set<string>): string {
  const trimmed = `trim(${name}, ' ')`;
  const untidy = sqlText(String.raw`^[\s\pZ'"]|[\s\pZ]$|[\r\x00]`);
  const quotedOnly = sqlText(String.raw`^'[^'\r\x00]*'$`);
  const text = `CASE WHEN NOT regexp_matches(${name}, ${untidy}) THEN ${name}
    WHEN NOT regexp_matches(${trimmed}, ${untidy}) THEN ${trimmed}
    WHEN regexp_matches(${trimmed}, ${quotedOnly}) THEN trim(${trimmed}, '''')
    WHEN ${name} IS NOT NULL THEN error('untidy') END`;
  return `CASE WHEN (${text}) NOT IN (${[...gaps].map(sqlText).join(", ")}) THEN ${text} END`;
}

/** The type in which DuckDB parses column j, and the SQL that finishes it. */
function readColumn(j: number, guessed: Guess, decimal: string, job: Job): DraftColumn & { parsed: string } {
  const [name, plan, survey] = [storedName(j), guessed.plans[j], guessed.surveys[j]];
  const missing = missingValues(job.options);
  const byPlan = `read_cell(${name}, ${j})`;
  if (plan.type === "categorical") {
    const gaps = j === guessed.roles.label ? missing.inLabels : missing.inText;
    return { parsed: "VARCHAR", type: plan.type, select: tidyText(name, gaps) };
  }
  if (plan.type === "time") {
    const time = `CASE WHEN regexp_full_match(${name}, '${ISO_TIME}') THEN ${name}::TIMESTAMP
      ELSE make_timestamp((${byPlan} * 1000)::BIGINT) END`;
    const day = `CASE WHEN regexp_full_match(${name}, '${ISO_DAY}') THEN ${name}::DATE
      ELSE make_date((${byPlan} / ${DAY_MS})::INTEGER) END`;
    return { parsed: "VARCHAR", type: plan.type, select: plan.whole ? day : time, whole: plan.whole };
  }
  const groupsThousands = survey.ambiguousNumber && !survey.ambiguousNumber.text.includes(decimal);
  const hasMark = survey.against["."] ?? survey.against[","] ?? survey.ambiguousNumber;
  if (survey.hasFormatting || groupsThousands || (hasMark && plan.decimal !== decimal)) {
    return { parsed: "VARCHAR", type: plan.type, select: byPlan };
  }
  // Whole numbers of one length may be postcodes, whose first leading zero is yet to come.
  const lengths = new Set(guessed.rows.map(({ cells }) => (cells[j] as string).length).filter((length) => length > 2));
  const mayBeCode = survey.allDigits && lengths.size === 1 && !lengths.has(3) && !guessed.roles.numeric.has(j);
  if (!mayBeCode) return { parsed: "DOUBLE", type: plan.type, select: name };
  const guarded = `CASE WHEN regexp_matches(${name}, '^ *0\\d|[.,]') THEN error('code') ELSE ${name}::DOUBLE END`;
  return { parsed: "VARCHAR", type: plan.type, select: guarded };
}

function draftOf({ source, layout }: SampledCsv, path: string, guessed: Guess, gaps: string[], job: Job): Draft {
  const reading = readingOf(source, guessed.plans);
  const columns = guessed.plans.map((_, j) => readColumn(j, guessed, reading.decimal!, job));
  const types = guessed.rows[0].cells.map((_, j) => `${storedName(j)}: '${columns[j]?.parsed ?? "VARCHAR"}'`);
  const spare = types.slice(columns.length).map((_, i) => `${storedName(columns.length + i)} IS NULL`);
  const from = `read_csv(${sqlText(path)}, auto_detect = false, hive_partitioning = false, compression = 'none',
    header = false, skip = ${layout.firstLine - 1}, delim = ${sqlText(reading.delimiter!)}, quote = '"', escape = '"',
    decimal_separator = '${reading.decimal}', nullstr = [${gaps.map(sqlText).join(", ")}], columns = {${types.join(", ")}})
    ${spare.length > 0 ? `WHERE CASE WHEN ${spare.join(" AND ")} THEN true ELSE error('ragged') END` : ""}`;
  return { from, columns, roles: guessed.roles, reading, verbatim: false };
}

/** Whether the whole file bears out the first rows, as far as the columns' smallest and largest values tell. */
function bearsOut({ statistics }: Written, { plans, surveys, roles }: Guess): boolean {
  return statistics.every(({ missing, min = "", max = "" }, j) => {
    if (j === roles.label) return missing === 0;
    const { counts, hasFraction } = surveys[j];
    if (plans[j].type === "numeric") {
      const largest = Math.max(-Number(min), Number(max));
      return hasFraction || roles.numeric.has(j) || !(largest > Number.MAX_SAFE_INTEGER);
    }
    // Digits sort before letters, so numbers that follow a run of one word, such as "unknown", show in the minimum.
    const lateNumbers = counts.number === 0 && surveys[j].someWords.size < 2 && readNumber(min) !== undefined;
    return plans[j].type === "time" || roles.categorical.has(j) || roles.ignored.has(j) || !lateNumbers;
  });
}

/**
 * Parses a large file once, in DuckDB and on all threads, under the types that its first rows suggest. The casts are
 * strict, so a later row that does not fit ends the attempt: the result is then undefined, and every cell gets a look.
 */
export async function ingestInBulk(csv: SampledCsv, job: SqlJob): Promise<Profile | undefined> {
  const { names, reading } = csv.source;
  if (reading.delimiter === " " || job.options.skipFooter || names.length > MOST_COLUMNS) return undefined;
  if (!(await canSkipToData(csv))) return undefined;
  const warnings: string[] = [];
  const trial = { ...job, warn: (message: string) => void warnings.push(message) };
  const guessed = await guess(csv, trial);
  if (!guessed) return undefined;
  const path = await asUtf8(csv.file, job);
  if (job.options.skipFooter === undefined && (await endsInTotals(path))) return undefined;
  registerPlans(guessed.plans, job);
  // Every cell is compared with every spelling of missing, so the first try knows only those that the sample has.
  const all = [...missingValues(job.options).inText];
  const cells = new Set(guessed.rows.flatMap((row) => row.cells.filter((cell) => all.includes(cell as string))));
  const seen = job.options.missing ? all : all.filter((gap) => gap === "" || cells.has(gap));
  for (const gaps of [seen, all]) {
    const spellings = gaps.flatMap((gap) => (gap === "" && gaps !== all ? [gap] : [gap, ` ${gap}`]));
    const draft = draftOf(csv, path, guessed, spellings, job);
    const written = await writeDraft(draft, job).catch((error: Error) => error);
    if (written instanceof Error) {
      const misfit = /Could not convert string ["'](.*)["'] to/.exec(written.message)?.[1];
      if (gaps !== all && all.includes(misfit?.trim() ?? "\0")) continue;
      return undefined;
    }
    if (!bearsOut(written, guessed)) return undefined;
    const profile = await finishDraft(draft, written, trial);
    // Between semicolons, a first 1.234 far down the file may be a thousand and more.
    const markIsOpen = reading.delimiter === ";" && !job.options.decimal && !proven([".", ","], guessed.surveys);
    if (markIsOpen && profile.columns.some(({ type, whole }) => type === "numeric" && !whole)) return undefined;
    warnings.forEach(job.warn);
    return profile;
  }
  return undefined;
}
