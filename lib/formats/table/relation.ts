import { type DuckDBType, DuckDBTypeId as Id } from "@duckdb/node-api";
import { Problem } from "../../problem.ts";
import { BOOLEANS } from "../cells/plan.ts";
import { sqlText } from "../duckdb.ts";
import { quote, type SqlJob } from "../job.ts";
import { storedName } from "../profile.ts";
import { assignRoles } from "./roles.ts";
import type { Draft, DraftColumn } from "./store.ts";

/** A table whose format gives its columns' types, with columns c0, c1, … */
export interface TypedTable {
  relation: string;
  names: string[];
  label?: string;
  format: string;
}

const integers = [Id.TINYINT, Id.SMALLINT, Id.INTEGER, Id.BIGINT, Id.UTINYINT, Id.USMALLINT, Id.UINTEGER, Id.UBIGINT];
const floats = [Id.FLOAT, Id.DOUBLE];
const otherNumbers = [Id.DECIMAL, Id.HUGEINT, Id.UHUGEINT];
const timestamps = [Id.TIMESTAMP, Id.TIMESTAMP_S, Id.TIMESTAMP_MS, Id.TIMESTAMP_NS];
const nested = [Id.LIST, Id.ARRAY, Id.STRUCT, Id.MAP, Id.UNION];

/** A whole number is spelt as it would be in a text file, whatever type holds it. */
function asText(name: string, { typeId }: DuckDBType): string {
  if (typeId === Id.VARCHAR) return name;
  if (typeId === Id.BLOB) return `coalesce(try(decode(${name})), ${name}::VARCHAR)`;
  if (typeId === Id.DECIMAL) return `regexp_replace(${name}::VARCHAR, '\\.0*$', '')`;
  if (!floats.includes(typeId)) return `${name}::VARCHAR`;
  return `CASE WHEN ${name} = 0 THEN '0' WHEN NOT isnan(${name}) THEN regexp_replace(${name}::VARCHAR, '\\.0$', '') END`;
}

function withOneBooleanSpelling(text: string): string {
  return `CASE WHEN (${text}) IN (${[...BOOLEANS.keys()].map(sqlText).join(", ")}) THEN lower(${text}) ELSE ${text} END`;
}

function asMeasure(name: string, { typeId }: DuckDBType): DraftColumn | undefined {
  const finite = (time: string): string => `CASE WHEN isfinite(${name}) THEN ${time} END`;
  if (integers.includes(typeId)) return { select: name, type: "numeric", whole: true };
  if (floats.includes(typeId)) return { select: name, type: "numeric" };
  if (otherNumbers.includes(typeId)) return { select: `${name}::DOUBLE`, type: "numeric" };
  if (typeId === Id.DATE) return { select: finite(name), type: "time", whole: true };
  if (timestamps.includes(typeId)) return { select: finite(`${name}::TIMESTAMP`), type: "time" };
  if (typeId === Id.TIMESTAMP_TZ) return { select: finite(`make_timestamp(epoch_us(${name}))`), type: "time" };
  return undefined;
}

async function checkNumbers(text: string, relation: string, column: string, { db }: SqlJob): Promise<void> {
  const misfits = `SELECT ${text} AS cell FROM ${relation} WHERE cell IS NOT NULL AND try_cast(cell AS DOUBLE) IS NULL`;
  const [found] = (await db.runAndReadAll(`${misfits} LIMIT 1`)).getRows();
  if (!found) return;
  const detail = `Column ${quote(column)} has ${quote(found[0] as string)}, which is no number.`;
  throw new Problem("UNUSABLE_DATA", `${detail} List it in \`missing\` if it means missing.`, "options.numeric");
}

export async function draftOfTyped({ relation, names, label, format }: TypedTable, job: SqlJob): Promise<Draft> {
  const roles = assignRoles(names, label, job);
  const types = (await job.db.run(`FROM ${relation} LIMIT 0`)).columnTypes();
  const missing = job.options.missing ?? [];
  const missingNumbers = missing.filter((value) => /^-?\d{1,15}(\.\d+)?$/.test(value));
  const without = (select: string, values: string[]): string =>
    values.length === 0 ? select : `CASE WHEN ${select} NOT IN (${values.join(", ")}) THEN ${select} END`;
  const columns = types.map((type, j): DraftColumn => {
    const name = storedName(j);
    if (nested.includes(type.typeId) && !roles.ignored.has(j)) {
      const detail = `Column ${quote(roles.names[j])} holds lists or records. Name it in \`ignore\`, or flatten it.`;
      throw new Problem("UNUSABLE_DATA", detail, "options.ignore");
    }
    const measure = j === roles.label || roles.categorical.has(j) ? undefined : asMeasure(name, type);
    if (measure?.type === "numeric") return { ...measure, select: without(measure.select, missingNumbers) };
    if (measure) return measure;
    const select = without(asText(name, type), missing.map(sqlText));
    if (j === roles.label) return { select, type: "categorical" };
    if (!roles.numeric.has(j)) return { select: withOneBooleanSpelling(select), type: "categorical" };
    return { select: `(${type.typeId === Id.BOOLEAN ? name : select})::DOUBLE`, type: "numeric" };
  });
  for (const j of roles.numeric) {
    if (j === roles.label || types[j].typeId === Id.BOOLEAN || asMeasure("", types[j])) continue;
    await checkNumbers(without(asText(storedName(j), types[j]), missing.map(sqlText)), relation, roles.names[j], job);
  }
  return { from: relation, columns, roles, reading: { format }, verbatim: true };
}
