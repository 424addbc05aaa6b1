import { Problem } from "../../problem.ts";
import { missingValues } from "../cells/missing.ts";
import { toNumber } from "../cells/numbers.ts";
import type { Cell, CellSource, Row } from "../cells/source.ts";
import { checkColumnCount, type Job, quote } from "../job.ts";
import { dateReader, isBrace, joinWords, type Token, tokenize } from "./arff-values.ts";
import { readLines, type TextFile } from "./lines.ts";

interface Attribute {
  name: string;
  /** What its values are, for a message. */
  kind: string;
  /** Undefined for a value that does not fit. */
  read: (text: string) => Cell | undefined;
  /** What a sparse row means by leaving it out. */
  omitted: Cell;
}

interface Header {
  attributes: Attribute[];
  /** KEEL's `@outputs`. */
  label?: string;
  isKeel: boolean;
  dataLine: number;
}

function refuse(line: number, what: string): never {
  throw new Problem("UNREADABLE_FILE", `Line ${line} of the ARFF or KEEL file ${what}.`);
}

function tokensOf(text: string, line: number): Token[] {
  return tokenize(text) ?? refuse(line, "has a quote that is never closed");
}

function parseAttribute([name, type, ...rest]: Token[], line: number, { options }: Job): Attribute {
  if (!name || !type) refuse(line, "does not give an attribute's name and type");
  const { inNumbers } = missingValues(options);
  if (isBrace(type, "{")) {
    const values = joinWords(rest.filter((token) => !isBrace(token, "}"))).map(({ text }) => text);
    const declared = new Set(values);
    const read = (text: string): Cell | undefined =>
      declared.has(text) ? text : inNumbers.has(text) ? null : undefined;
    return { name: name.text, kind: "one of its declared values", read, omitted: values[0] ?? null };
  }
  if (/^(numeric|real|integer)(\[|$)/i.test(type.text)) {
    const read = (text: string): Cell | undefined => {
      if (inNumbers.has(text)) return null;
      const value = toNumber(text, ".");
      return Number.isNaN(value) ? undefined : value;
    };
    return { name: name.text, kind: "a number", read, omitted: 0 };
  }
  if (/^string$/i.test(type.text)) return { name: name.text, kind: "text", read: (text) => text, omitted: null };
  if (!/^date$/i.test(type.text)) refuse(line, `declares the type ${quote(type.text)}, which is not read`);
  const readMs = dateReader(rest.map(({ text }) => text).join(" ") || undefined);
  const read = (text: string): Cell | undefined => {
    const date = new Date(readMs(text));
    return Number.isNaN(date.getTime()) ? undefined : date;
  };
  return { name: name.text, kind: "a date in its declared format", read, omitted: new Date(0) };
}

async function readHeader(file: TextFile, job: Job): Promise<Header> {
  const header: Header = { attributes: [], isKeel: false, dataLine: 0 };
  for await (const { first, texts } of readLines(file)) {
    for (const [i, text] of texts.entries()) {
      const line = first + i;
      if (line <= (job.options.skipRows ?? 0) || /^\s*(%|$|@relation)/i.test(text)) continue;
      const [keyword, ...tokens] = tokensOf(text, line);
      const word = keyword.text.toLowerCase();
      if (word === "@data" && header.attributes.length > 0) return { ...header, dataLine: line };
      if (word === "@attribute") header.attributes.push(parseAttribute(tokens, line, job));
      else if (/^@outputs?$/.test(word)) header.label = tokens.at(-1)?.text;
      else if (!/^@inputs?$/.test(word)) refuse(line, `has ${quote(text)} where @attribute or @data belongs`);
      header.isKeel ||= word !== "@attribute" || (text.trimEnd().endsWith("]") && !text.includes("%"));
      checkColumnCount(header.attributes.length, job.limits);
    }
  }
  throw new Problem("UNREADABLE_FILE", "The ARFF or KEEL file has no @data line.");
}

function readValue({ text, quoted }: Token, { name, kind, read }: Attribute, line: number): Cell {
  if (!quoted && (text === "?" || text === "" || text === "<null>")) return null;
  const cell = read(text);
  return cell === undefined ? refuse(line, `has ${quote(text)} for ${quote(name)}, which takes ${kind}`) : cell;
}

function sparseCells(tokens: Token[], attributes: Attribute[], line: number): Cell[] {
  if (!isBrace(tokens.at(-1), "}") || tokens.length % 2 !== 0) refuse(line, "is not of the form {index value, …}");
  const cells = attributes.map(({ omitted }) => omitted);
  const seen = new Set<number>();
  for (let i = 1; i < tokens.length - 1; i += 2) {
    const j = /^\d+$/.test(tokens[i].text) ? Number(tokens[i].text) : Infinity;
    if (j >= cells.length || seen.has(j)) refuse(line, `has the index ${quote(tokens[i].text)} twice or out of range`);
    seen.add(j);
    cells[j] = readValue(tokens[i + 1], attributes[j], line);
  }
  return cells;
}

function parseRow(all: Token[], attributes: Attribute[], line: number, job: Job): Row {
  let tokens = all;
  if (tokens.length > 3 && isBrace(tokens.at(-3), "{") && isBrace(tokens.at(-1), "}")) {
    job.warn("The weights that the file gives its rows are not used.");
    tokens = tokens.slice(0, -3);
  }
  if (isBrace(tokens[0], "{")) return { line, cells: sparseCells(tokens, attributes, line) };
  const values = tokens.length === attributes.length ? tokens : joinWords(tokens);
  if (values.length === attributes.length + 1 && values.at(-1)!.text === "") values.pop();
  if (values.length !== attributes.length)
    refuse(line, `has ${values.length} values for ${attributes.length} attributes`);
  return { line, cells: values.map((token, j) => readValue(token, attributes[j], line)) };
}

/** Weka's ARFF, dense or sparse, and KEEL's dialect of it, which adds ranges, `@inputs`, `@outputs` and `<null>`. */
export async function readArff(file: TextFile, job: Job): Promise<CellSource> {
  const { attributes, label, isKeel, dataLine } = await readHeader(file, job);
  const batchRows = Math.ceil(2 ** 18 / attributes.length);
  async function* rows(): AsyncGenerator<Row[]> {
    for await (const { first, texts } of readLines(file)) {
      let batch: Row[] = [];
      for (let i = Math.max(0, dataLine + 1 - first); i < texts.length; i++) {
        const tokens = tokensOf(texts[i], first + i);
        if (tokens.length > 0) batch.push(parseRow(tokens, attributes, first + i, job));
        if (batch.length < batchRows) continue;
        yield batch;
        batch = [];
      }
      yield batch;
    }
  }
  const names = attributes.map(({ name }) => name);
  const reading = { format: isKeel ? "keel" : "arff", encoding: file.encoding };
  return { names, rows, label: names.find((name) => name === label), lineWord: "line", verbatim: true, reading };
}
