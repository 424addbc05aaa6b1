import { Problem } from "../../problem.ts";
import { PLAIN_NUMBER } from "../cells/numbers.ts";
import type { Cell, CellSource, Row } from "../cells/source.ts";
import { checkColumnCount, type Job, quote } from "../job.ts";
import { readLines, type TextFile } from "./lines.ts";

interface SparseRow {
  line: number;
  label: string;
  indices: number[];
  values: number[];
}

function parseLine(text: string, line: number): SparseRow {
  const refuse = (what: string): never => {
    const detail = `Line ${line} of the LIBSVM file ${what}. If the file is not LIBSVM, set \`format\`.`;
    throw new Problem("UNREADABLE_FILE", detail, "options.format");
  };
  const [label, ...pairs] = text.split(/\s+/);
  if (label.includes(":")) refuse("has no label");
  if (label.includes(",")) refuse(`has several labels, ${quote(label)}, and a row takes one`);
  // A label is a number in this format, whose classes +1 and -1 are 1 and -1 to every other program.
  const row: SparseRow = { line, label: label.replace(/^\+(?=\d)/, ""), indices: [], values: [] };
  for (const pair of pairs) {
    if (pair.startsWith("qid:")) continue;
    const [, index, value = ""] = /^(\d+):(.+)$/.exec(pair) ?? [];
    if (!PLAIN_NUMBER.test(value) && !/^[+-]?(nan|inf(inity)?)$/i.test(value)) {
      refuse(`has ${quote(pair)} where index:number belongs`);
    }
    row.indices.push(Number(index));
    row.values.push(Number(value.replace(/inf.*/i, "Infinity")));
  }
  const rising = row.indices.every((index, i) => i === 0 || index > row.indices[i - 1]);
  if (!rising && new Set(row.indices).size < row.indices.length) refuse("gives one index twice");
  return row;
}

async function* sparseRows(file: TextFile, { options }: Job): AsyncGenerator<SparseRow[]> {
  for await (const { first, texts } of readLines(file)) {
    yield texts.flatMap((full, i) => {
      const text = full.split("#", 1)[0].trim();
      return text === "" || first + i <= (options.skipRows ?? 0) ? [] : [parseLine(text, first + i)];
    });
  }
}

/** Index i is column ci whether the file counts from 0 or from 1, so that a training and a test file line up. */
export async function readLibsvm(file: TextFile, job: Job): Promise<CellSource> {
  let [lowest, highest] = [1, 0];
  for await (const batch of sparseRows(file, job)) {
    for (const { indices } of batch) {
      for (const index of indices) [lowest, highest] = [Math.min(lowest, index), Math.max(highest, index)];
    }
    checkColumnCount(highest - lowest + 2, job.limits);
  }
  const width = job.options.features ?? highest - lowest + 1;
  checkColumnCount(width + 1, job.limits);
  if (highest - lowest >= width) {
    throw new Problem("INVALID_REQUEST", `The file has index ${highest}, past ${width} features.`, "options.features");
  }
  const zeros: Cell[] = Array.from({ length: width + 1 }, () => 0);
  const batchRows = Math.ceil(2 ** 18 / zeros.length);
  const dense = ({ line, label, indices, values }: SparseRow): Row => {
    const cells = zeros.with(width, label);
    indices.forEach((index, i) => (cells[index - lowest] = Number.isNaN(values[i]) ? null : values[i]));
    return { line, cells };
  };
  async function* rows(): AsyncGenerator<Row[]> {
    for await (const batch of sparseRows(file, job)) {
      for (let i = 0; i < batch.length; i += batchRows) yield batch.slice(i, i + batchRows).map(dense);
    }
  }
  const names = zeros.map((_, j) => (j < width ? `c${j + lowest}` : "label"));
  return { names, rows, lineWord: "line", verbatim: true, reading: { format: "libsvm", encoding: file.encoding } };
}
