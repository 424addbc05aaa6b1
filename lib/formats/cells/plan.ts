import { Problem } from "../../problem.ts";
import { type Job, quote, quoteSome } from "../job.ts";
import type { DatasetOptions } from "../options.ts";
import type { Column, Reading } from "../profile.ts";
import type { Roles } from "../table/roles.ts";
import { type DateOrder, dateOrders, hasUnknownZone, readDate } from "./dates.ts";
import { missingValues } from "./missing.ts";
import { type DecimalMark, toNumber } from "./numbers.ts";
import { type Cell, type CellSource, cellText } from "./source.ts";
import { DISTINCT_WORDS_KEPT, type Example, type Survey } from "./survey.ts";

/** How to read one column. It is plain data, so that other threads can follow it. */
export interface ColumnPlan {
  type: Column["type"];
  /** Whether a time has no time of day. */
  whole?: boolean;
  decimal?: DecimalMark;
  unit?: string;
  /** The order in which dates are read. It is also the `dateOrder` where another would give other dates. */
  readOrder?: DateOrder;
  dateOrder?: DateOrder;
}

/** A time is in milliseconds since 1970, and NaN stands for a cell that does not fit. */
export type CellReader = (cell: Cell) => number | string | null;

/** How pandas, R and spreadsheets spell what the typed formats give as `true` and `false`. */
export const BOOLEANS = new Map(["True", "TRUE", "False", "FALSE"].map((text) => [text, text.toLowerCase()]));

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
  if (survey.first.word && hasUnknownZone(survey.first.word.text)) {
    const detail =
      `Column ${quote(name)} has ${show(survey.first.word)}, whose time zone is unknown or has several meanings. ` +
      "Write an offset such as +05:30, or name the column in `categorical` or `ignore`.";
    throw new Problem("AMBIGUOUS_FILE", detail, "options.ignore");
  }
  const isTime = date > number && !mustBeNumeric;
  const [fitting, others] = isTime ? [date, number + word] : [number, date + word];
  if (others === 0) return isTime ? "time" : "numeric";
  const fewStrays = others <= Math.max(STRAY_SHARE * (fitting + others), fitting > 1 ? 1 : 0);
  const fewKinds =
    survey.someWords.size < DISTINCT_WORDS_KEPT && (isTime || survey.hasFraction) && fitting >= others / 4;
  if (!mustBeNumeric && !fewStrays && !fewKinds) return "categorical";
  const stray = survey.first.word ?? survey.first[isTime ? "number" : "date"]!;
  const detail =
    `Column ${quote(name)} holds ${isTime ? "dates" : "numbers"}, but also ${show(stray)}. Correct the file, list ` +
    "the value in `missing` if it means missing, or name the column in `categorical` or `ignore`.";
  throw new Problem("AMBIGUOUS_FILE", detail, "options.missing");
}

/** `usual` is the mark that the rest of the file suggests. */
function decimalOf({ name, survey, show }: Subject, usual: DecimalMark | undefined, job: Job): DecimalMark {
  const { against, ambiguousNumber, units, notPercent } = survey;
  const given = job.options.decimal;
  const refuse = (what: string): never => {
    throw new Problem("AMBIGUOUS_FILE", `Column ${quote(name)} ${what}`, "options.decimal");
  };
  // Beside 12%, a bare 0.12 may be the same share or a hundredth of it.
  const kinds = [...units.values(), ...(units.has("%") && notPercent ? [notPercent] : [])];
  if (kinds.length > 1) {
    const detail = `Column ${quote(name)} mixes units: ${kinds.slice(0, 2).map(show).join(" and ")}.`;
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

/** Several orders are left where they all give the same dates. */
function dateOrdersOf({ name, survey, show }: Subject, usual: DateOrder | undefined, job: Job): DateOrder[] {
  const { against, ambiguousDate } = survey;
  const given = job.options.dateOrder;
  const refuse = (what: string): never => {
    throw new Problem("AMBIGUOUS_FILE", `Column ${quote(name)} ${what}`, "options.dateOrder");
  };
  if (given && against[given]) refuse(`has ${show(against[given])}, which is no date if \`dateOrder\` is "${given}".`);
  const possible = dateOrders.filter((order) => !against[order]);
  if (possible.length === 0) refuse(`mixes orders of day and month: ${show(against.mdy!)} and ${show(against.dmy!)}.`);
  if (given) return [given];
  if (possible.length === 1 || !ambiguousDate) return possible;
  // No country puts the month first in 01.02.2024, so only the file's other dates can.
  const likely = usual ?? (/^\d+\.\d+\.\d{4}/.test(ambiguousDate.text) ? "dmy" : undefined);
  if (likely && possible.includes(likely)) return [likely];
  const choices = possible.map(quote).join(" or ");
  return refuse(`has ${show(ambiguousDate)}, which can be read as several dates. Set \`dateOrder\` to ${choices}.`);
}

/** The one reading that other columns prove, if they agree. */
function proven<Way extends DecimalMark | DateOrder>(ways: readonly Way[], surveys: Survey[]): Way | undefined {
  const left = ways.filter((way) => surveys.every(({ against }) => !against[way]));
  return left.length === 1 ? left[0] : undefined;
}

function timePlan(subject: Subject, usual: DateOrder | undefined, job: Job): ColumnPlan {
  const { against, ambiguousDate, hasClock } = subject.survey;
  const orders = dateOrdersOf(subject, usual, job);
  const matters = orders.length === 1 && (ambiguousDate || dateOrders.some((order) => against[order]));
  return { type: "time", whole: !hasClock, readOrder: orders[0], dateOrder: matters ? orders[0] : undefined };
}

function numberPlan(subject: Subject, usual: DecimalMark | undefined, job: Job): ColumnPlan {
  const [unit = ""] = subject.survey.units.keys();
  return { type: "numeric", decimal: decimalOf(subject, usual, job), unit };
}

export function readersOf(plans: ColumnPlan[], options: DatasetOptions, verbatim = false): CellReader[] {
  const { inText, inNumbers } = missingValues(options, verbatim);
  const readText: CellReader = (cell) => {
    const text = cellText(cell);
    return inText.has(text) ? null : (BOOLEANS.get(text) ?? text);
  };
  return plans.map(({ type, decimal = ".", unit, readOrder = "ymd" }) => {
    if (type === "categorical") return readText;
    const gaps = (type === "numeric" ? (options.missing ?? []) : [])
      .map((text) => [decimal, "." as const].map((mark) => toNumber(text.trim(), mark, unit)).find(Number.isFinite))
      .filter((value) => value !== undefined);
    const unlessGap = (value: number): number | null => (gaps.includes(value) ? null : value);
    return (cell) => {
      if (typeof cell !== "string") {
        return cell === null || (options.missing && inNumbers.has(cellText(cell))) ? null : unlessGap(Number(cell));
      }
      if (inNumbers.has(cell)) return null;
      return type === "time" ? (readDate(cell)?.[readOrder] ?? NaN) : unlessGap(toNumber(cell, decimal, unit));
    };
  });
}

/** Decides each column's type from its survey, or refuses with the cell that stands in the way. */
export function planColumns(source: CellSource, surveys: Survey[], roles: Roles, job: Job): ColumnPlan[] {
  const clean = surveys.filter(({ counts }) => counts.word === 0);
  const [fileMark, fileOrder] = [proven([".", ","], clean), proven(dateOrders, clean)];
  const show = ({ line, text }: Example): string => `${quote(text)} in ${source.lineWord} ${line}`;
  const codes: string[] = [];
  const mixed: string[] = [];

  function plan(survey: Survey, j: number): ColumnPlan {
    const subject = { name: roles.names[j], survey, show };
    const { number, date, word } = survey.counts;
    if (j === roles.label || roles.categorical.has(j) || (source.verbatim && word > 0)) return { type: "categorical" };
    const type = typeOf(subject, roles.numeric.has(j));
    if (type === "time") return timePlan(subject, fileOrder, job);
    const isCode =
      type === "numeric" && survey.code && survey.allDigits && !survey.hasFraction && !roles.numeric.has(j);
    if (type === "numeric" && !isCode) {
      const pointIsUsual = source.reading.delimiter !== ";" && !survey.ambiguousNumber?.text.includes(",");
      return numberPlan(subject, fileMark ?? (pointIsUsual ? "." : undefined), job);
    }
    const mayBeMeasures = isCode || number + date + survey.quantities > word / 2;
    if (mayBeMeasures && !roles.ignored.has(j)) (isCode ? codes : mixed).push(subject.name);
    return { type: "categorical" };
  }

  const plans = surveys.map((survey, j): ColumnPlan => {
    try {
      return plan(survey, j);
    } catch (error) {
      if (!(error instanceof Problem && roles.ignored.has(j))) throw error;
      return { type: "categorical" };
    }
  });
  if (codes.length > 0) {
    job.warn(
      `Read as categories, for leading zeros or more digits than a number keeps: ${quoteSome(codes)}. ` +
        "Name identifiers in `ignore`, and numbers in `numeric`.",
    );
  }
  if (mixed.length > 0) job.warn(`Read as categories, for mixing numbers or dates with words: ${quoteSome(mixed)}.`);
  return plans;
}

/** What the plans add to the account of how a file was read. */
export function readingOf({ reading }: CellSource, plans: ColumnPlan[]): Reading {
  const dateOrder = plans.find((plan) => plan.dateOrder)?.dateOrder;
  const decimal = plans.some((plan) => plan.decimal === ",") ? "," : ".";
  return { ...reading, ...((reading.delimiter || decimal === ",") && { decimal }), ...(dateOrder && { dateOrder }) };
}
