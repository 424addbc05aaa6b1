import type { Job } from "../job.ts";
import type { Profile } from "../profile.ts";
import { describe } from "../table/describe.ts";
import { mostSpellings, settleLabels, tooManyClasses, unlabelledRows } from "../table/labels.ts";
import { assignRoles, type Roles } from "../table/roles.ts";
import { missingValues } from "./missing.ts";
import { planColumns, readingOf } from "./plan.ts";
import { type Cell, type CellSource, cellText, type Row } from "./source.ts";
import { Survey } from "./survey.ts";
import { CellWriter } from "./write.ts";

/** A table up to this size is kept from the first pass for the second. */
const KEPT_CELLS = 1_000_000;

export interface Surveyed {
  surveys: Survey[];
  /** Each spelling of a label, in order of first appearance. */
  labels: Map<string, { count: number; line: number }>;
  rows: number;
  kept?: Row[][];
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
      const spelling = cellText(cells[roles.label]);
      const seen = found.labels.get(spelling);
      if (seen) seen.count++;
      else found.labels.set(spelling, { count: 1, line });
    }
    if (found.labels.size > mostSpellings(job)) throw tooManyClasses(roles.names[roles.label], job);
    found.rows += batch.length;
    if (found.rows * surveys.length > KEPT_CELLS) found.kept = undefined;
    found.kept?.push(batch);
  }
  return found;
}

/** Two passes: one to learn every column's type from all of its cells, and one to convert and write them. */
export async function ingestCells(source: CellSource, job: Job): Promise<Profile> {
  const roles = assignRoles(source.names, source.label, job);
  const { surveys, labels: spellings, rows, kept } = await surveyColumns(source, roles, job);
  const plans = planColumns(source, surveys, roles, job);
  const column = roles.names[roles.label];
  const counts = new Map([...spellings].map(([spelling, { count }]) => [spelling, count]));
  const labels = settleLabels({ column, counts, rows, verbatim: source.verbatim ?? false }, job);
  const classOf = (cell: Cell): string | null => labels.classOf.get(cellText(cell))!;
  if (labels.droppedRows > 0 && job.options.missingLabels !== "drop") {
    const [, { line }] = [...spellings].find(([spelling]) => classOf(spelling) === null)!;
    throw unlabelledRows(column, `${source.lineWord} ${line}`, labels);
  }
  plans[roles.label].read = classOf;
  const writer = new CellWriter(job.output, plans, labels.rows);
  for await (const batch of kept ?? source.rows()) {
    for (const { cells } of batch) if (classOf(cells[roles.label]) !== null && writer.add(cells)) await writer.flush();
  }
  await writer.finish();
  return describe(writer.facts, roles, labels, readingOf(source, plans), job);
}
