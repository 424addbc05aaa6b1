import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { deserialize } from "node:v8";
import { sharedInts } from "../../ml/arrays.ts";
import { Problem } from "../../problem.ts";
import { HELD_ROWS, type Layout, startsWithTotals } from "../cells/layout.ts";
import { countLabel, decide, surveyColumns } from "../cells/load.ts";
import { missingValues } from "../cells/missing.ts";
import { type ColumnPlan, planColumns, readingOf } from "../cells/plan.ts";
import type { CellSource, Row } from "../cells/source.ts";
import { Survey } from "../cells/survey.ts";
import { finishPlanned } from "../cells/write.ts";
import { whileFlushing } from "../flush.ts";
import type { Job } from "../job.ts";
import type { Profile } from "../profile.ts";
import { createGroupFile, FEWEST_GROUP_ROWS, type GroupFile } from "../stored/row-groups.ts";
import { describe } from "../table/describe.ts";
import { mostSpellings } from "../table/labels.ts";
import { assignRoles, type Roles } from "../table/roles.ts";
import type { TextFile } from "../text/lines.ts";
import { type Body, findBody } from "./body.ts";
import { createCursor } from "./cursor.ts";
import { type Findings, type Pass, passTask } from "./pass.ts";
import { splitterBytes } from "./splitter.ts";

export interface SampledCsv {
  file: TextFile;
  delimiter: string;
  source: CellSource;
  layout: Layout;
  /** The first rows of data. */
  rows: Row[];
  /** Throws what the row reader has against the rows from this line on. */
  checkFrom: (line: number) => Promise<void>;
}

/** One byte that the kernel can tell from the parts of a number or a time. */
const KERNEL_DELIMITER = /^[ \t,;|^~!#&*@]$/;
const BLOCK_COUNT = 32;
const SMALLEST_BLOCK_BYTES = 2 ** 21;
const USUAL_BLOCK_BYTES = 2 ** 24;
const LARGEST_BLOCK_BYTES = 2 ** 26;
/** Less than this is read sooner than a thread starts. */
const THREAD_BYTES = 2 ** 23;

/** What the first rows suggest. A wrong guess costs a second pass, and changes no result. */
async function guessPlans({ source, rows, delimiter }: SampledCsv, roles: Roles, job: Job): Promise<ColumnPlan[]> {
  const whole = rows.filter(({ cells }) => cells.length >= source.names.length);
  try {
    const { surveys } = await surveyColumns({ ...source, rows: () => [whole] }, roles, job);
    return planColumns(source, surveys, roles, job);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const decimal = job.options.decimal ?? (delimiter === ";" ? "," : ".");
    return source.names.map((_, j) => (j === roles.label ? { type: "categorical" } : { type: "numeric", decimal }));
  }
}

function merge(all: Findings[], { options }: Job): Findings {
  const missing = missingValues(options);
  const found: Findings = {
    ...all[0],
    surveys: all[0].surveys.map(() => new Survey(missing)),
    labels: new Map(),
    rows: 0,
  };
  for (const { surveys, labels, rows, last, stoppedAt } of all) {
    surveys.forEach((survey, j) => found.surveys[j].merge(survey));
    for (const [spelling, { line, count }] of labels) countLabel(found, spelling, line, count);
    found.rows += rows;
    if (last.line > found.last.line) found.last = last;
    found.stoppedAt = Math.min(found.stoppedAt, stoppedAt);
  }
  return { ...found, groups: all.flatMap(({ groups }) => groups).sort((a, b) => a.line - b.line) };
}

async function runPass(
  { delimiter, layout, rows }: SampledCsv,
  { path, start, end }: Body,
  reading: Pick<Pass, "plans" | "label" | "classOf">,
  job: Job,
): Promise<Findings & { file: GroupFile }> {
  const { options, workspace } = job;
  const usualBytes = Math.min(
    USUAL_BLOCK_BYTES,
    Math.max(SMALLEST_BLOCK_BYTES, Math.ceil((end - start) / BLOCK_COUNT)),
  );
  const groupBytes = FEWEST_GROUP_ROWS * (rows[0]?.cells.join().length ?? 0);
  const blockBytes = job.blockBytes ?? Math.max(usualBytes, Math.min(groupBytes, LARGEST_BLOCK_BYTES));
  const file = createGroupFile(job.output);
  const findingsPath = join(workspace.folder, "findings-");
  const cursor = createCursor(path, start, end, layout.firstLine);
  const pass = {
    ...reading,
    cursor,
    delimiter,
    blockBytes,
    options,
    mostSpellings: mostSpellings(job),
    file,
    findingsPath,
  };
  const fitting = workspace.memoryBytes / 2 / splitterBytes(reading.plans.length, blockBytes);
  const most = Math.ceil(Math.min(fitting, (end - start) / (job.blockBytes ?? THREAD_BYTES)));
  const seats = sharedInts(1);
  await whileFlushing(job.output, () => job.host.threads.run(passTask, { ...pass, seats }, most));
  const all = Array.from(
    { length: seats[0] },
    async (_, i) => deserialize(await readFile(`${findingsPath}${i}`)) as Findings,
  );
  return { ...merge(await Promise.all(all), job), file };
}

/**
 * Reads a large file on all threads to just what `ingestCells` gives. One pass surveys every cell and writes the rows as
 * the first ones suggest, and a second follows if the survey settles on something else. Undefined leaves the file to
 * `ingestCells`.
 */
export async function ingestBlocks(csv: SampledCsv, job: Job): Promise<Profile | undefined> {
  const { source, delimiter } = csv;
  if (!KERNEL_DELIMITER.test(delimiter)) return undefined;
  const roles = assignRoles(source.names, undefined, job);
  const body = await findBody(csv.file, delimiter, csv.layout.firstLine, job);
  if (!body) return undefined;
  const guessed = await guessPlans(csv, roles, { ...job, warn: () => {} });
  const classOf = new Map<string, string | null>(Object.entries(job.options.labelMap ?? {}));
  if (job.options.missingLabels === "drop") {
    for (const gap of missingValues(job.options).inText) if (!classOf.has(gap)) classOf.set(gap, null);
  }
  let found = await runPass(csv, body, { plans: guessed, label: roles.label, classOf }, job);
  if (found.labels.size > mostSpellings(job)) return undefined;
  if (found.stoppedAt < Infinity) return csv.checkFrom(found.stoppedAt).then(() => undefined);
  const totalsAreData = job.options.skipFooter !== undefined || csv.rows.slice(0, -HELD_ROWS).some(startsWithTotals);
  if (found.last.isTotals && !totalsAreData) return undefined;
  const { plans, labels } = decide(source, found, roles, job);
  const isMisread = ([spelling, label]: [string, string | null]): boolean =>
    label !== (classOf.has(spelling) ? classOf.get(spelling) : spelling);
  if (!isDeepStrictEqual(plans, guessed) || [...labels.classOf].some(isMisread)) {
    found = await runPass(csv, body, { plans, label: roles.label, classOf: labels.classOf }, job);
  }
  return describe(finishPlanned(found.file, plans, found.groups), roles, labels, readingOf(source, plans), job);
}
