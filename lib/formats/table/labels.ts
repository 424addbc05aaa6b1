import { Problem } from "../../problem.ts";
import { missingValues, wordsForMissing } from "../cells/missing.ts";
import { type Job, overLimit, quote, quoteSome } from "../job.ts";
import type { ClassCount } from "../profile.ts";
import { foldText } from "./roles.ts";

/** With more values than this, some of them fractions, a column is a measurement. */
const MOST_FRACTIONAL_CLASSES = 20;
const ADVICE = "Name the column that holds the class in `label`.";

/** The label column as the file has it. */
export interface Spellings {
  column: string;
  counts: Map<string, number>;
  /** All rows, even those that `counts` leaves out for having no label. */
  rows: number;
  /** Whether the format has its own mark for missing, so that a label such as NA is just a label. */
  verbatim: boolean;
}

export interface Labels {
  rows: number;
  droppedRows: number;
  classes: ClassCount[];
  /** Each spelling in the file, with its class, or null if it means that the row has no label. */
  classOf: Map<string, string | null>;
}

const isNumber = (label: string): boolean => /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(label);

/** How many spellings to gather before refusing: `labelMap` can merge as many as it names. */
export function mostSpellings({ limits, options }: Job): number {
  return limits.classes + Object.keys(options.labelMap ?? {}).length + missingValues(options).inText.size;
}

export function tooManyClasses(column: string, { limits }: Job): Problem {
  const what = `The label column ${quote(column)} has more classes`;
  return new Problem("LIMIT_EXCEEDED", overLimit(what, "classes", limits, ADVICE).message, "options.label");
}

/** Maps 1.0 and +1 to 1 where a column mixes them, so that one class is not counted as several. */
function shortestSpellings(spellings: string[], warn: Job["warn"]): Map<string, string> {
  const shortest = new Map<string, string>();
  const byValue = new Map<string, string>();
  for (const spelling of spellings.toSorted((a, b) => a.length - b.length || (a < b ? -1 : 1))) {
    const value = /^\+?(-?(?:0|[1-9]\d*))(\.0*)?$/.exec(spelling)?.[1] ?? spelling;
    if (!byValue.has(value)) byValue.set(value, spelling);
    shortest.set(spelling, byValue.get(value)!);
  }
  const merged = spellings.filter((spelling) => shortest.get(spelling) !== spelling);
  if (merged.length > 0) warn(`The labels ${quoteSome(merged)} are merged with shorter spellings of the same numbers.`);
  return shortest;
}

function classOfEach({ column, counts, verbatim }: Spellings, job: Job): Labels["classOf"] {
  const spellings = [...counts.keys()].sort();
  const gaps = missingValues(job.options, verbatim).inLabels;
  const { labelMap = {}, missing, missingLabels } = job.options;
  const renames = new Map(Object.entries(labelMap));
  const absent = [...renames.keys()].filter((label) => !counts.has(label));
  if (absent.length > 0) job.warn(`\`labelMap\` names ${quoteSome(absent)}, which no row has as its label.`);
  const doubtful = spellings.filter(
    (label) => !verbatim && !missing && wordsForMissing.includes(label) && !renames.has(label),
  );
  if (doubtful.length > 0 && missingLabels !== "drop") {
    const detail =
      `The label ${quote(doubtful[0])} in column ${quote(column)} may be a class or may mean that a row has no label. ` +
      `To keep the class, set \`labelMap\` to ${JSON.stringify({ [doubtful[0]]: doubtful[0] })}. ` +
      'To leave out those rows, set `missingLabels` to "drop".';
    throw new Problem("AMBIGUOUS_FILE", detail, "options.missingLabels");
  }
  const shortest = shortestSpellings(spellings, job.warn);
  return new Map(
    spellings.map((label) => {
      const short = shortest.get(label)!;
      const unlabelled = doubtful.includes(label) || label.trim() === "" || gaps.has(label);
      return [label, renames.get(label) ?? (unlabelled ? null : (renames.get(short) ?? short))];
    }),
  );
}

function checkClasses(classes: ClassCount[], column: string, job: Job): void {
  const labels = classes.map(({ label }) => label);
  if (labels.length === 0) {
    throw new Problem("UNUSABLE_DATA", `The label column ${quote(column)} is empty. ${ADVICE}`, "options.label");
  }
  if (labels.length > job.limits.classes) throw tooManyClasses(column, job);
  const measured = labels.every(isNumber) && labels.some((label) => !Number.isInteger(Number(label)));
  if (measured && labels.length > MOST_FRACTIONAL_CLASSES && !job.options.categorical?.includes(column)) {
    const detail =
      `The label column ${quote(column)} holds measurements, such as ${quoteSome(labels, 3)}, and not classes. ` +
      `${ADVICE} If these are classes, name the column in \`categorical\`.`;
    throw new Problem("UNUSABLE_DATA", detail, "options.label");
  }
  if (labels.length === 1) job.warn(`Every row has the label ${quote(labels[0])}. Training needs two classes or more.`);
  else if (classes.filter(({ count }) => count === 1).length > labels.length / 2) {
    job.warn(`Most values of the label column ${quote(column)} occur once. ${ADVICE}`);
  }
  const folded = labels.map((label) => foldText(label).replace(/\.$/, ""));
  const alike = labels.filter((_, i) => folded.indexOf(folded[i]) !== folded.lastIndexOf(folded[i]));
  if (alike.length > 0) job.warn(`The labels ${quoteSome(alike)} are separate classes. \`labelMap\` can merge them.`);
}

export function unlabelledRows(column: string, firstPlace: string, { droppedRows }: Labels): Problem {
  const detail =
    `The label column ${quote(column)} has no value in ${firstPlace}` +
    `${droppedRows > 1 ? ` and ${droppedRows - 1} more` : ""}. Set \`missingLabels\` to "drop" to leave out such rows, ` +
    "or name another column in `label`.";
  return new Problem("UNUSABLE_DATA", detail, "options.missingLabels");
}

/** Turns the count of each spelling into classes. */
export function settleLabels(spellings: Spellings, job: Job): Labels {
  const { column, counts } = spellings;
  if (spellings.rows === 0) throw new Problem("UNUSABLE_DATA", "The file has no rows of data.");
  if (counts.size > mostSpellings(job)) throw tooManyClasses(column, job);
  const classOf = classOfEach(spellings, job);
  const totals = new Map<string, number>();
  for (const [spelling, label] of classOf) {
    if (label !== null) totals.set(label, (totals.get(label) ?? 0) + counts.get(spelling)!);
  }
  const labels = [...totals.keys()].sort();
  if (labels.every(isNumber)) labels.sort((a, b) => Number(a) - Number(b));
  const classes = labels.map((label) => ({ label, count: totals.get(label)! }));
  checkClasses(classes, column, job);
  const rows = classes.reduce((sum, { count }) => sum + count, 0);
  return { rows, droppedRows: spellings.rows - rows, classes, classOf };
}
