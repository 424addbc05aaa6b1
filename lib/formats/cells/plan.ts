import { Problem } from "../../problem.ts";
import { type Job, quote, quoteSome } from "../job.ts";
import type { Column, Reading } from "../profile.ts";
import type { Roles } from "../table/roles.ts";
import { type DateOrder, dateOrders, readDate } from "./dates.ts";
import { missingValues } from "./missing.ts";
import { type DecimalMark, toNumber } from "./numbers.ts";
import { type Cell, type CellSource, cellText } from "./source.ts";
import type { Example, Survey } from "./survey.ts";

/** How to read one column. A time is in milliseconds since 1970, and NaN stands for a cell that does not fit. */
export interface ColumnPlan {
  type: Column["type"];
  read: (cell: Cell) => number | string | null;
  decimal?: DecimalMark;
  dateOrder?: DateOrder;
}

/** Up to this share of words among numbers or dates are mistakes. More make the column one of categories. */
const STRAY_SHARE = 0.1;

interface Subject {
  name: string;
  survey: Survey;
  /** Such as `"abc" in line 12`. */
  show: (example: Example) => string;
}

/** Throws where numbers or dates are mixed with a few cells that are neither. */
function typeOf({ name, survey, show }: Subject, mustBeNumeric: boolean): Column["type"] {
  const { number, date, word } = survey.counts;
  const isTime = date > number && !mustBeNumeric;
  const [fitting, others] = isTime ? [date, number + word] : [number, date + word];
  if (others === 0) return isTime ? "time" : "numeric";
  const fewStrays = others <= Math.max(STRAY_SHARE * (fitting + others), fitting > 1 ? 1 : 0);
  const fewKinds = survey.someWords.size < 4 && (isTime || survey.hasFraction) && fitting >= others / 4;
  if (!mustBeNumeric && !fewStrays && !fewKinds) return "categorical";
  const stray = survey.first.word ?? survey.first[isTime ? "number" : "date"]!;
  const detail =
    `Column ${quote(name)} holds ${isTime ? "dates" : "numbers"}, but also ${show(stray)}. Correct the file, list ` +
    "the value in `missing` if it means missing, or name the column in `categorical` or `ignore`.";
  throw new Problem("AMBIGUOUS_FILE", detail, "options.missing");
}

/** `usual` is the mark that the rest of the file suggests. */
function decimalOf({ name, survey, show }: Subject, usual: DecimalMark | undefined, job: Job): DecimalMark {
  const { against, ambiguousNumber, units } = survey;
  const given = job.options.decimal;
  const refuse = (what: string): never => {
    throw new Problem("AMBIGUOUS_FILE", `Column ${quote(name)} ${what}`, "options.decimal");
  };
  if (units.size > 1) {
    const detail = `Column ${quote(name)} mixes units: ${[...units.values()].slice(0, 2).map(show).join(" and ")}.`;
    throw new Problem("AMBIGUOUS_FILE", `${detail} Convert them, or name the column in \`ignore\`.`, "options.ignore");
  }
  if (against["."] && against[","]) {
    refuse(`mixes decimal marks: ${show(against[","])} and ${show(against["."])}. Correct one of them.`);
  }
  if (given && against[given]) refuse(`has ${show(against[given])}, which is no number if \`decimal\` is "${given}".`);
  const mark = given ?? (against["."] ? "," : against[","] ? "." : usual);
  if (mark || !ambiguousNumber) return mark ?? ".";
  return refuse(
    `has ${show(ambiguousNumber)}, whose mark may be decimal or group thousands. Set \`decimal\` to "." or ",".`,
  );
}

function dateOrderOf({ name, survey, show }: Subject, usual: DateOrder | undefined, job: Job): DateOrder {
  const { against, ambiguousDate } = survey;
  const given = job.options.dateOrder;
  const refuse = (what: string): never => {
    throw new Problem("AMBIGUOUS_FILE", `Column ${quote(name)} ${what}`, "options.dateOrder");
  };
  if (given && against[given]) refuse(`has ${show(against[given])}, which is no date if \`dateOrder\` is "${given}".`);
  const possible = dateOrders.filter((order) => !against[order]);
  if (possible.length === 0) refuse(`mixes orders of day and month: ${show(against.mdy!)} and ${show(against.dmy!)}.`);
  if (given || possible.length === 1 || !ambiguousDate) return given ?? possible[0];
  // No country puts the month first in 01.02.2024.
  const likely = /^\d+\.\d+\.\d{4}/.test(ambiguousDate.text) ? "dmy" : usual;
  if (likely && possible.includes(likely)) return likely;
  const choices = possible.map(quote).join(" or ");
  return refuse(`has ${show(ambiguousDate)}, which can be read as several dates. Set \`dateOrder\` to ${choices}.`);
}

/** The one reading that other columns prove, if they agree. */
function proven<Way extends DecimalMark | DateOrder>(ways: readonly Way[], surveys: Survey[]): Way | undefined {
  const left = ways.filter((way) => surveys.every(({ against }) => !against[way]));
  return left.length === 1 ? left[0] : undefined;
}

/** Decides each column's type from its survey, or refuses with the cell that stands in the way. */
export function planColumns(source: CellSource, surveys: Survey[], roles: Roles, job: Job): ColumnPlan[] {
  const missing = missingValues(source.verbatim ? { missing: job.options.missing ?? [] } : job.options);
  const clean = surveys.filter(({ counts }) => counts.word === 0);
  const fileMark = proven([".", ","], clean);
  const fileOrder = proven(dateOrders, clean);
  const doubts = new Map<string, string[]>();
  const doubt = (message: string, name: string): unknown =>
    doubts.get(message)?.push(name) ?? doubts.set(message, [name]);

  const text = (gaps: Set<string>): ColumnPlan => ({
    type: "categorical",
    read: (cell) => (gaps.has(cellText(cell)) ? null : cellText(cell)),
  });
  const measure = (parse: (text: string) => number): ColumnPlan["read"] => {
    return (cell) => {
      if (typeof cell === "string") return missing.inNumbers.has(cell) ? null : parse(cell);
      return cell === null || (job.options.missing && missing.inNumbers.has(cellText(cell))) ? null : Number(cell);
    };
  };

  function plan(subject: Subject, mustBeNumeric: boolean, isFeature: boolean): ColumnPlan {
    const { name, survey } = subject;
    if (source.verbatim && survey.counts.word > 0) return text(missing.inText);
    const type = typeOf(subject, mustBeNumeric);
    if (type === "time") {
      const order = dateOrderOf(subject, fileOrder, job);
      const matters = survey.ambiguousDate ?? dateOrders.find((other) => survey.against[other]);
      return { type, read: measure((cell) => readDate(cell)?.[order] ?? NaN), dateOrder: matters && order };
    }
    const isCode = type === "numeric" && survey.code && survey.allDigits && !survey.hasFraction && !mustBeNumeric;
    if (type === "numeric" && !isCode) {
      const pointIsUsual = source.reading.delimiter !== ";" && !survey.ambiguousNumber?.text.includes(",");
      const decimal = decimalOf(subject, fileMark ?? (pointIsUsual ? "." : undefined), job);
      return { type, read: measure((cell) => toNumber(cell, decimal)), decimal };
    }
    const { number, date, word } = survey.counts;
    if (!isFeature) return text(missing.inText);
    if (isCode) doubt("have leading zeros or too many digits for a number. `numeric` reads them as numbers", name);
    else if (number + date + survey.quantities > word / 2) doubt("mix numbers, dates or units with words", name);
    return text(missing.inText);
  }

  const show = ({ line, text }: Example): string => `${quote(text)} in ${source.lineWord} ${line}`;
  const plans = surveys.map((survey, j) => {
    if (j === roles.label) return text(missing.inLabels);
    if (roles.categorical.has(j)) return text(missing.inText);
    try {
      return plan({ name: roles.names[j], survey, show }, roles.numeric.has(j), !roles.ignored.has(j));
    } catch (error) {
      if (error instanceof Problem && roles.ignored.has(j)) return text(missing.inText);
      throw error;
    }
  });
  for (const [message, names] of doubts)
    job.warn(`${quoteSome(names)}: read as categories, since the values ${message}.`);
  return plans;
}

/** What the plans add to the account of how a file was read. */
export function readingOf({ reading }: CellSource, plans: ColumnPlan[]): Reading {
  const dateOrder = plans.find((plan) => plan.dateOrder)?.dateOrder;
  const decimal = plans.some((plan) => plan.decimal === ",") ? "," : ".";
  return { ...reading, ...(reading.delimiter && { decimal }), ...(dateOrder && { dateOrder }) };
}
