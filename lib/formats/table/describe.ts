import { type Job, quote, quoteSome } from "../job.ts";
import type { Column, Profile, Reading } from "../profile.ts";
import type { Labels } from "./labels.ts";
import type { Roles } from "./roles.ts";

/** What writing a column showed. */
export interface ColumnFacts extends Pick<Column, "type" | "missing" | "whole"> {
  hadInfinity: boolean;
}

export function describe(facts: ColumnFacts[], roles: Roles, labels: Labels, reading: Reading, job: Job): Profile {
  const { rows, droppedRows, classes } = labels;
  const columns = facts.map(({ type, missing, whole }, j): Column => {
    const role = j === roles.label ? "label" : roles.ignored.has(j) ? "ignored" : "feature";
    return { name: roles.names[j], type, role, missing, whole };
  });
  const featuresWith = (test: (column: ColumnFacts) => boolean): string =>
    quoteSome(roles.names.filter((_, j) => columns[j].role === "feature" && test(facts[j])));
  const infinite = featuresWith(({ hadInfinity }) => hadInfinity);
  if (infinite) job.warn(`Infinite values in ${infinite} are read as missing.`);
  const empty = featuresWith(({ missing }) => missing === rows);
  if (empty) job.warn(`No row has a value in ${empty}.`);
  if (droppedRows > 0) job.warn(`Rows with no label are left out: ${droppedRows} of ${rows + droppedRows}.`);
  const label = roles.names[roles.label];
  // Among numbers, a second row of names is refused as a stray word. Among text, it shows only in the label.
  if (
    reading.header &&
    facts.every(({ type }) => type === "categorical") &&
    classes.some((one) => one.label === label)
  ) {
    job.warn(`A class has the name of its column, ${quote(label)}. If the header is repeated further down, remove it.`);
  }
  return { rows, label, columns, classes, reading: { ...reading, ...(droppedRows > 0 && { droppedRows }) } };
}
