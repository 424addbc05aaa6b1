import type { Job } from "../job.ts";
import type { Profile } from "../profile.ts";
import { describe } from "../table/describe.ts";
import { type Labels, mostSpellings, settleLabels, tooManyClasses, unlabelledRows } from "../table/labels.ts";
import { assignRoles, type Roles } from "../table/roles.ts";
import { missingValues } from "./missing.ts";
import { type ColumnPlan, planColumns, readersOf, readingOf } from "./plan.ts";
import { type CellSource, cellText, type Row } from "./source.ts";
import { Survey } from "./survey.ts";
import { CellWriter } from "./write.ts";

/** A table up to this size is kept from the first pass for the second. */
const KEPT_CELLS = 1_000_000;

export interface Surveyed {
  surveys: Survey[];
  /** Each spelling of a label, with the line on which it first appears. */
  labels: Map<string, { count: number; line: number }>;
  rows: number;
  kept?: Row[][];
}

export function countLabel({ labels }: Pick<Surveyed, "labels">, spelling: string, line: number, count: number): void {
  const seen = labels.get(spelling);
  if (!seen) return void labels.set(spelling, { count, line });
  seen.count += count;
  seen.line = Math.min(seen.line, line);
}

/** Looks at every cell of the source. */
export async function surveyColumns(source: CellSource, roles: Roles, job: Job): Promise<Surveyed> {
  const missing = missingValues(job.options);
  const surveys = source.names.map(() => new Survey(missing));
  const found: Surveyed = { surveys, labels: new Map(), rows: 0, kept: [] };
  for await (const batch of source.rows()) {
    for (const { cells, line } of batch) {
      for (let j = 0; j < surveys.length; j++) {
        if (source.verbatim && typeof cells[j] === "string") surveys[j].counts.word++;
        else if (j !== roles.label) surveys[j].add(cells[j], line);
      }
      countLabel(found, cellText(cells[roles.label]), line, 1);
    }
    if (found.labels.size > mostSpellings(job)) throw tooManyClasses(roles.names[roles.label], job);
    found.rows += batch.length;
    if (found.rows * surveys.length > KEPT_CELLS) found.kept = undefined;
    found.kept?.push(batch);
  }
  return found;
}

/** Settles how to read each column and each label, or refuses the table. */
export function decide(
  source: CellSource,
  found: Surveyed,
  roles: Roles,
  job: Job,
): { plans: ColumnPlan[]; labels: Labels } {
  const plans = planColumns(source, found.surveys, roles, job);
  const column = roles.names[roles.label];
  const counts = new Map([...found.labels].map(([spelling, { count }]) => [spelling, count]));
  const labels = settleLabels({ column, counts, rows: found.rows, verbatim: source.verbatim ?? false }, job);
  if (labels.droppedRows > 0 && job.options.missingLabels !== "drop") {
    const lines = [...found.labels].flatMap(([spelling, { line }]) =>
      labels.classOf.get(spelling) === null ? [line] : [],
    );
    throw unlabelledRows(column, `${source.lineWord} ${Math.min(...lines)}`, labels);
  }
  return { plans, labels };
}

/** Two passes: one to learn every column's type from all of its cells, and one to convert and write them. */
export async function ingestCells(source: CellSource, job: Job): Promise<Profile> {
  const roles = assignRoles(source.names, source.label, job);
  const found = await surveyColumns(source, roles, job);
  const { plans, labels } = decide(source, found, roles, job);
  const readers = readersOf(plans, job.options, source.verbatim);
  const classOf = (readers[roles.label] = (cell) => labels.classOf.get(cellText(cell))!);
  const writer = new CellWriter(job.output, plans, readers, labels.rows);
  for await (const batch of found.kept ?? source.rows()) {
    for (const { cells } of batch) if (classOf(cells[roles.label]) !== null) writer.add(cells);
  }
  return describe(writer.finish(), roles, labels, readingOf(source, plans), job);
}
