import { Problem } from "../../problem.ts";
import type { Job } from "../job.ts";
import { type Profile, storedName } from "../profile.ts";
import { appendColumns, type ColumnValues } from "../stored/append.ts";
import { mostSpellings, tooManyClasses } from "../table/labels.ts";
import { assignRoles, type Roles } from "../table/roles.ts";
import { type DraftColumn, store } from "../table/store.ts";
import { missingValues } from "./missing.ts";
import { type ColumnPlan, planColumns, readingOf } from "./plan.ts";
import type { Cell, CellSource, Row } from "./source.ts";
import { Survey } from "./survey.ts";

/** A table up to this size is kept from the first pass for the second. */
const KEPT_CELLS = 1_000_000;
const BATCH_CELLS = 4_000_000;
const BATCH_ROWS = 2048;

/** Looks at every cell of the source. `onBatch` sees the rows go by. */
export async function surveyColumns(
  source: CellSource,
  roles: Roles,
  job: Job,
  onBatch?: (rows: Row[]) => void,
): Promise<Survey[]> {
  const missing = missingValues(job.options);
  const surveys = source.names.map(() => new Survey(missing));
  const labels = new Set<Cell>();
  const mostLabels = mostSpellings(job) + missing.inLabels.size;
  for await (const batch of source.rows()) {
    for (const { cells, line } of batch) {
      for (let j = 0; j < surveys.length; j++) {
        if (source.verbatim && typeof cells[j] === "string") surveys[j].counts.word++;
        else if (j !== roles.label) surveys[j].add(cells[j], line);
      }
      const label = cells[roles.label];
      labels.add(label instanceof Date ? label.getTime() : label);
    }
    if (labels.size > mostLabels) throw tooManyClasses(roles.names[roles.label], job);
    onBatch?.(batch);
  }
  if (labels.size === 0) throw new Problem("UNUSABLE_DATA", "The file has no rows of data.");
  return surveys;
}

/** SQL for a column that holds what its plan reads. */
export function draftColumn(value: string, { type }: ColumnPlan, whole: boolean | undefined): DraftColumn {
  if (type !== "time") return { select: value, type, whole };
  return { select: `make_timestamp((${value} * 1000)::BIGINT)${whole ? "::DATE" : ""}`, type, whole };
}

/** Clears `whole[j]` on meeting a fraction in column j. */
async function* columnBatches(
  batches: ReturnType<CellSource["rows"]>,
  plans: ColumnPlan[],
  whole: boolean[],
): AsyncGenerator<ColumnValues[]> {
  const capacity = Math.min(BATCH_ROWS, Math.ceil(BATCH_CELLS / plans.length));
  const columns = plans.map(({ type }) => (type === "categorical" ? [] : new Float64Array(capacity)));
  let count = 0;
  for await (const batch of batches) {
    for (const { cells } of batch) {
      for (let j = 0; j < plans.length; j++) {
        const value = plans[j].read(cells[j]);
        const column: (string | null)[] | Float64Array = columns[j];
        if (Array.isArray(column)) column[count] = value as string | null;
        else if ((column[count] = (value as number | null) ?? NaN) % 1) whole[j] = false;
      }
      if (++count < capacity) continue;
      yield columns;
      count = 0;
    }
  }
  if (count > 0) yield columns.map((column) => column.slice(0, count));
}

async function lineOfRow({ rows, lineWord }: CellSource, row: number): Promise<string> {
  let left = row;
  for await (const batch of rows()) {
    if (left < batch.length) return `${lineWord} ${batch[left].line}`;
    left -= batch.length;
  }
  throw new Error("A stored row is not in its source.");
}

/** Two passes: one to learn every column's type from all of its cells, and one to convert them. */
export async function ingestCells(source: CellSource, job: Job): Promise<Profile> {
  const roles = assignRoles(source.names, source.label, job);
  const kept: Row[][] = [];
  let cellCount = 0;
  const surveys = await surveyColumns(source, roles, job, (batch) => {
    cellCount += batch.length * source.names.length;
    if (cellCount <= KEPT_CELLS) kept.push(batch);
  });
  const plans = planColumns(source, surveys, roles, job);
  const whole = surveys.map(({ hasClock }, j) => plans[j].type !== "time" || !hasClock);
  await appendColumns(job.db, "cells", columnBatches(cellCount <= KEPT_CELLS ? kept : source.rows(), plans, whole));
  const columns = plans.map((plan, j) => draftColumn(storedName(j), plan, whole[j]));
  const locate = (row: number): Promise<string> => lineOfRow(source, row);
  const reading = readingOf(source, plans);
  return store({ from: "cells", columns, roles, reading, verbatim: source.verbatim ?? false, locate }, job);
}
