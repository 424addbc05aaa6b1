import { Problem } from "../../problem.ts";
import type { Cell, CellSource, Row } from "../cells/source.ts";
import { checkColumnCount, type Job, quote } from "../job.ts";
import { type JsonRecord, keyName, readRecords } from "./json-records.ts";
import type { TextFile } from "./lines.ts";

const isObject = (value: unknown): value is JsonRecord["value"] =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Visits each value under its path, such as `address.city` or `readings.0`. */
function flatten(value: object, prefix: string, visit: (name: string, cell: Cell) => void): void {
  for (const [key, item] of Object.entries(value)) {
    const name = prefix + keyName(key);
    if (typeof item === "object" && item !== null) flatten(item, `${name}.`, visit);
    else visit(name, typeof item === "string" ? item.trim() : typeof item === "boolean" ? String(item) : item);
  }
}

/** The records inside a file that is one object, such as {"data": [...]}, or undefined if it is itself a record. */
function unwrap({ value }: JsonRecord, { warn }: Job): JsonRecord[] | undefined {
  const lists = Object.entries(value).filter(([, item]) => Array.isArray(item) && item.length && item.every(isObject));
  if (lists.length === 1) {
    if (Object.keys(value).length > 1)
      warn(`The records come from ${quote(keyName(lists[0][0]))}. The rest is left out.`);
    return (lists[0][1] as JsonRecord["value"][]).map((item, i) => ({ line: i + 1, value: item }));
  }
  if (Object.values(value).every((item) => typeof item !== "object" || item === null)) return undefined;
  const detail = 'The file is one JSON object, not a list of records. From pandas, save it with orient="records".';
  throw new Problem("UNSUPPORTED_FORMAT", detail);
}

async function onlyRecord(file: TextFile, job: Job): Promise<JsonRecord | undefined> {
  let records: JsonRecord[] = [];
  for await (const batch of readRecords(file, job)) if ((records = records.concat(batch)).length > 1) return undefined;
  return records[0];
}

/** JSON Lines or a list of records. Columns are in order of first appearance, and an absent key is a missing value. */
export async function readJson(file: TextFile, job: Job): Promise<CellSource> {
  const only = await onlyRecord(file, job);
  const wrapped = only && unwrap(only, job);
  const records = (): AsyncIterable<JsonRecord[]> | JsonRecord[][] => (wrapped ? [wrapped] : readRecords(file, job));
  const lineWord = wrapped ? "record" : "line";
  const positions = new Map<string, number>();
  const filled = new Set<string>();
  let label: string | undefined;
  for await (const batch of records()) {
    for (const { value } of batch) {
      flatten(value, "", (name, cell) => {
        if (cell !== null) filled.add(name);
        if (!positions.has(name)) checkColumnCount(positions.set(name, positions.size).size, job.limits);
      });
      // A key that only later records have does not become the label by coming last.
      label ??= [...positions.keys()].findLast((name) => !job.options.ignore?.includes(name));
    }
  }
  if (positions.size === 0) throw new Problem("UNUSABLE_DATA", "The file has no rows of data.");
  // Where an object is sometimes null, its fields are missing, and it is no column itself.
  const parents = new Set([...positions.keys()].map((name) => name.slice(0, Math.max(0, name.lastIndexOf(".")))));
  const names = [...positions.keys()].filter((name) => filled.has(name) || name === "" || !parents.has(name));
  const columns = new Map(names.map((name, j) => [name, j]));
  const empty: Cell[] = names.map(() => null);
  const batchRows = Math.ceil(2 ** 18 / names.length);
  const toRow = ({ line, value }: JsonRecord): Row => {
    const cells = empty.slice();
    flatten(value, "", (name, cell) => {
      if (cell === null) return;
      const j = columns.get(name)!;
      if (cells[j] !== null)
        throw new Problem("UNREADABLE_FILE", `Two values in ${lineWord} ${line} are called ${quote(name)}.`);
      cells[j] = cell;
    });
    return { line, cells };
  };
  async function* rows(): AsyncGenerator<Row[]> {
    for await (const batch of records()) {
      for (let i = 0; i < batch.length; i += batchRows) yield batch.slice(i, i + batchRows).map(toRow);
    }
  }
  const reading = { format: "json", encoding: file.encoding };
  return { names, rows, label: names.find((name) => name === label), lineWord, reading };
}
