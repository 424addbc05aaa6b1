import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { sqlText } from "../duckdb.ts";
import type { SqlJob } from "../job.ts";
import { type Column, type Profile, type Reading, storedName } from "../profile.ts";
import { describe } from "./describe.ts";
import { type Labels, mostSpellings, settleLabels, unlabelledRows } from "./labels.ts";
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
}

const draftPath = ({ workspace }: SqlJob): string => join(workspace.folder, "draft.parquet");
const scan = (job: SqlJob): string => `read_parquet(${sqlText(draftPath(job))}, hive_partitioning = false)`;
const isInfinite = ({ min, max }: ColumnStatistics): boolean => min === "-inf" || max === "inf";

/** Reads the source, once. Most drafts turn out to be the finished file. */
export function writeDraft({ columns, from }: Draft, job: SqlJob): Promise<Written> {
  const selects = columns.map(({ select }) => select);
  return writeParquet(job.db, selects, from, draftPath(job));
}

/** Looks at the values only of those columns whose smallest and largest leave the question open. */
async function findWhole({ columns }: Draft, { statistics }: Written, job: SqlJob): Promise<boolean[]> {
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

async function countLabels({ roles, verbatim }: Draft, { rows }: Written, job: SqlJob): Promise<Labels> {
  const name = storedName(roles.label);
  const result = await job.db.runAndReadAll(
    `SELECT ${name}, count(*) FROM ${scan(job)} WHERE ${name} IS NOT NULL GROUP BY 1 LIMIT ${mostSpellings(job) + 1}`,
  );
  const counts = new Map(result.getRows().map(([label, count]) => [label as string, Number(count)]));
  return settleLabels({ column: roles.names[roles.label], counts, rows, verbatim }, job);
}

function classExpression(name: string, { classOf }: Labels): string {
  const changes = [...classOf].filter(([spelling, label]) => spelling !== label);
  const cases = changes.map(([from, to]) => `WHEN ${sqlText(from)} THEN ${to === null ? "NULL" : sqlText(to)}`);
  return cases.length === 0 ? name : `CASE ${name} ${cases.join(" ")} ELSE ${name} END`;
}

/** Settles the labels, writes the draft again if anything in it has to change, and describes the result. */
export async function finishDraft(draft: Draft, written: Written, job: SqlJob): Promise<Profile> {
  const { names, label } = draft.roles;
  const labels = await countLabels(draft, written, job);
  const whole = await findWhole(draft, written, job);
  const selects = draft.columns.map(({ type, whole: known }, j) => {
    const name = storedName(j);
    if (j === label) return classExpression(name, labels);
    if (type === "time" && whole[j] && !known) return `${name}::DATE`;
    const needsCleaning = type === "numeric" && (written.statistics[j].hasNaN || isInfinite(written.statistics[j]));
    return needsCleaning ? `CASE WHEN isfinite(${name}) THEN ${name} END` : name;
  });
  if (labels.droppedRows > 0 && job.options.missingLabels !== "drop") {
    const first = `SELECT min(file_row_number) + 1 FROM ${scan(job)} WHERE (${selects[label]}) IS NULL`;
    throw unlabelledRows(names[label], `row ${Number((await job.db.runAndReadAll(first)).value(0, 0))}`, labels);
  }
  let { statistics } = written;
  if (labels.droppedRows > 0 || selects.some((select, j) => select !== storedName(j))) {
    const labelled = `${scan(job)} WHERE (${selects[label]}) IS NOT NULL`;
    ({ statistics } = await writeParquet(job.db, selects, labelled, job.output));
    await rm(draftPath(job));
  } else await rename(draftPath(job), job.output);
  const facts = draft.columns.map(({ type }, j) => {
    const hadInfinity = type === "numeric" && isInfinite(written.statistics[j]);
    return { type, missing: statistics[j].missing, whole: whole[j], hadInfinity };
  });
  return describe(facts, draft.roles, labels, draft.reading, job);
}

export async function store(draft: Draft, job: SqlJob): Promise<Profile> {
  return finishDraft(draft, await writeDraft(draft, job), job);
}
