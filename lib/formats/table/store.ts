import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../../problem.ts";
import { sqlText } from "../duckdb.ts";
import { type Job, quote, quoteSome } from "../job.ts";
import { type Column, type Profile, type Reading, storedName } from "../profile.ts";
import { type Labels, mostSpellings, settleLabels } from "./labels.ts";
import type { Roles } from "./roles.ts";
import { type ColumnStatistics, type Written, writeParquet } from "./write.ts";

export interface DraftColumn {
  /** SQL that gives a number, a DATE or TIMESTAMP, or text, as `type` says. */
  select: string;
  type: Column["type"];
  /** Left out where only the values can tell. */
  whole?: boolean;
}

/** A table as a reader hands it over: typed, but with its labels, NaNs and infinities as they came. */
export interface Draft {
  from: string;
  columns: DraftColumn[];
  roles: Roles;
  reading: Reading;
  /** Whether the format has its own mark for missing, so that a label such as NA is just a label. */
  verbatim: boolean;
  /** Says where a 0-based row lies in the file, such as "line 12". */
  locate?: (row: number) => Promise<string>;
}

const draftPath = ({ workspace }: Job): string => join(workspace.folder, "draft.parquet");
const scan = (job: Job): string => `read_parquet(${sqlText(draftPath(job))}, hive_partitioning = false)`;
const isInfinite = ({ min, max }: ColumnStatistics): boolean => min === "-inf" || max === "inf";

/** Reads the source, once. Most drafts turn out to be the finished file. */
export function writeDraft({ columns, from }: Draft, job: Job): Promise<Written> {
  const selects = columns.map(({ select }) => select);
  return writeParquet(job.db, selects, from, draftPath(job));
}

/** Looks at the values only of those columns whose smallest and largest leave the question open. */
async function findWhole({ columns }: Draft, { statistics }: Written, job: Job): Promise<boolean[]> {
  const hasFraction = (bound = "0"): boolean => Number(bound) % 1 !== 0 && Number.isFinite(Number(bound));
  const whole = columns.map((column, j) => {
    if (column.type === "categorical") return false;
    return column.whole ?? (hasFraction(statistics[j].min) || hasFraction(statistics[j].max) ? false : undefined);
  });
  const open = whole.flatMap((known, j) => (known === undefined ? [j] : []));
  if (open.length === 0) return whole as boolean[];
  const tests = open.map((j) => {
    const name = storedName(j);
    return `bool_and(${name} = ${columns[j].type === "time" ? `${name}::DATE` : `trunc(${name})`})`;
  });
  const [answers] = (await job.db.runAndReadAll(`SELECT ${tests.join(", ")} FROM ${scan(job)}`)).getRows();
  open.forEach((j, i) => (whole[j] = answers[i] !== false));
  return whole as boolean[];
}

async function countLabels({ roles, verbatim }: Draft, job: Job): Promise<Labels> {
  const name = storedName(roles.label);
  const result = await job.db.runAndReadAll(
    `SELECT ${name}, count(*) FROM ${scan(job)} WHERE ${name} IS NOT NULL GROUP BY 1 LIMIT ${mostSpellings(job) + 1}`,
  );
  const counts = new Map(result.getRows().map(([label, count]) => [label as string, Number(count)]));
  return settleLabels(counts, roles.names[roles.label], verbatim, job);
}

function classExpression(name: string, { classOf }: Labels): string {
  const changes = [...classOf].filter(([spelling, label]) => spelling !== label);
  const cases = changes.map(([from, to]) => `WHEN ${sqlText(from)} THEN ${to === null ? "NULL" : sqlText(to)}`);
  return cases.length === 0 ? name : `CASE ${name} ${cases.join(" ")} ELSE ${name} END`;
}

async function unlabelledRows(draft: Draft, label: string, count: number, job: Job): Promise<Problem> {
  const first = await job.db.runAndReadAll(`SELECT min(file_row_number) FROM ${scan(job)} WHERE (${label}) IS NULL`);
  const row = Number(first.getRows()[0][0]);
  const place = (await draft.locate?.(row)) ?? `row ${row + 1}`;
  const detail =
    `The label column ${quote(draft.roles.names[draft.roles.label])} has no value in ${place}` +
    `${count > 1 ? ` and ${count - 1} more` : ""}. Set \`missingLabels\` to "drop" to leave out such rows, ` +
    "or name another column in `label`.";
  return new Problem("UNUSABLE_DATA", detail, "options.missingLabels");
}

function warnOfColumns({ columns, rows }: Profile, { statistics }: Written, { warn }: Job): void {
  const names = (test: (column: Column, j: number) => boolean): string =>
    quoteSome(columns.filter((column, j) => column.role === "feature" && test(column, j)).map(({ name }) => name));
  const infinite = names(({ type }, j) => type === "numeric" && isInfinite(statistics[j]));
  if (infinite) warn(`Infinite values in ${infinite} are read as missing.`);
  const empty = names(({ missing }) => missing === rows);
  if (empty) warn(`No row has a value in ${empty}.`);
}

/** Settles the labels, writes the draft again if anything in it has to change, and describes the result. */
export async function finishDraft(draft: Draft, written: Written, job: Job): Promise<Profile> {
  const { names, label, ignored } = draft.roles;
  if (written.rows === 0) throw new Problem("UNUSABLE_DATA", "The file has no rows of data.");
  const labels = await countLabels(draft, job);
  const rows = labels.classes.reduce((sum, { count }) => sum + count, 0);
  if (rows === 0) {
    const detail = `The label column ${quote(names[label])} is empty. Name the column that holds the class in \`label\`.`;
    throw new Problem("UNUSABLE_DATA", detail, "options.label");
  }
  const whole = await findWhole(draft, written, job);
  const selects = draft.columns.map(({ type, whole: known }, j) => {
    const name = storedName(j);
    if (j === label) return classExpression(name, labels);
    if (type === "time" && whole[j] && !known) return `${name}::DATE`;
    const needsCleaning = type === "numeric" && (written.statistics[j].hasNaN || isInfinite(written.statistics[j]));
    return needsCleaning ? `CASE WHEN isfinite(${name}) THEN ${name} END` : name;
  });
  const droppedRows = written.rows - rows;
  if (droppedRows > 0) {
    if (job.options.missingLabels !== "drop") throw await unlabelledRows(draft, selects[label], droppedRows, job);
    job.warn(`Rows with no label are left out: ${droppedRows} of ${written.rows}.`);
  }
  let { statistics } = written;
  if (droppedRows > 0 || selects.some((select, j) => select !== storedName(j))) {
    const labelled = `${scan(job)} WHERE (${selects[label]}) IS NOT NULL`;
    ({ statistics } = await writeParquet(job.db, selects, labelled, job.output));
    await rm(draftPath(job));
  } else await rename(draftPath(job), job.output);
  const columns = draft.columns.map(({ type }, j): Column => {
    const role = j === label ? "label" : ignored.has(j) ? "ignored" : "feature";
    return { name: names[j], type, role, missing: statistics[j].missing, whole: whole[j] };
  });
  const reading = droppedRows > 0 ? { ...draft.reading, droppedRows } : draft.reading;
  const profile = { rows, label: names[label], columns, classes: labels.classes, reading };
  warnOfColumns(profile, written, job);
  return profile;
}

export async function store(draft: Draft, job: Job): Promise<Profile> {
  return finishDraft(draft, await writeDraft(draft, job), job);
}
