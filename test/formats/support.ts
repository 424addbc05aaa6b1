import { copyFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { strToU8, zipSync } from "fflate";
import { sqlText } from "#lib/formats/duckdb";
import { ingest } from "#lib/formats/ingest";
import { defaultLimits } from "#lib/limits";
import { Threads } from "#lib/ml/parallel/threads";
import { Problem } from "#lib/problem";

/** A file's text or bytes, a file on disk, or the result of a query saved as Parquet. */
export type Content = string | Uint8Array | { path: string } | { query: string };

const reader = DuckDBInstance.create(":memory:", { threads: "1" }).then((instance) => instance.connect());

const hostOf = (count: number) => ({ threads: Threads.fixed(count), withSpareThreads: (work) => work(2) });
const hosts = { 1: hostOf(1), 3: hostOf(3) };

async function put(content: Content, path: string) {
  if (typeof content === "string" || content instanceof Uint8Array) await writeFile(path, content);
  else if ("path" in content) await copyFile(content.path, path);
  else await (await reader).run(`COPY (${content.query}) TO ${sqlText(path)} (FORMAT parquet)`);
  return { path, name: typeof content === "object" && "path" in content ? basename(content.path) : "blob" };
}

export interface Settings {
  limits?: Partial<typeof defaultLimits>;
  labels?: Content;
  /** Whether to read the stored rows back. */
  cells?: boolean;
  threads?: 1 | 3;
  blockBytes?: number;
}

/** Ingests the content. In `cells`, times are text as DuckDB prints them. */
export async function load(
  content: Content,
  options = {},
  { limits, labels, cells = true, threads = 3, blockBytes }: Settings = {},
) {
  const folder = await mkdtemp(join(tmpdir(), "ballast-formats-"));
  const workspace = { folder, memoryBytes: 2 ** 31 };
  try {
    const output = join(folder, "dataset.parquet");
    const request = {
      file: await put(content, join(folder, "file")),
      labels: labels === undefined ? undefined : await put(labels, join(folder, "labels")),
      options,
      limits: { ...defaultLimits, ...limits },
      output,
      blockBytes,
    };
    const { profile, warnings } = await ingest(request, workspace, hosts[threads]);
    const stored = cells ? await (await reader).runAndReadAll(`FROM ${sqlText(output)}`) : undefined;
    return {
      ...profile,
      warnings,
      names: profile.columns.map(({ name }) => name),
      types: profile.columns.map(({ type }) => type),
      counts: Object.fromEntries(profile.classes.map(({ label, count }) => [label, count])),
      cells: (stored?.getRowsJson() ?? []) as any[][],
    };
  } catch (error) {
    if (error instanceof Problem && error.message.includes(folder))
      throw new Error(`A path is shown: ${error.message}`);
    throw error;
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** The result, or the Problem. Any other error is thrown. */
export function outcome(content: Content, options = {}, settings: Settings = {}) {
  return load(content, options, settings).catch((error: unknown) => {
    if (error instanceof Problem) return error;
    throw error;
  });
}

/** The Problem as one line: its reason, the field at fault and its message. */
export async function refusal(content: Content, options = {}, settings: Settings = {}) {
  const result = await outcome(content, options, settings);
  if (!(result instanceof Problem)) throw new Error(`The file was read: ${JSON.stringify(result).slice(0, 500)}`);
  return `${result.reason} ${result.errors[0]?.path ?? "-"} ${result.message}`;
}

export const lines = (...texts: string[]) => `${texts.join("\n")}\n`;

/** A CSV file of one column x with these values, and a label. */
export const columnOf = (values: string[], delimiter = ",") =>
  lines(`x${delimiter}y`, values.map((value, i) => `${value}${delimiter}${"ab"[i % 2]}`).join("\n"));

export const zipOf = (files: Record<string, string | Uint8Array>) =>
  zipSync(
    Object.fromEntries(
      Object.entries(files).map(([name, data]) => [name, typeof data === "string" ? strToU8(data) : data]),
    ),
  );

function cellXml(value, reference: string) {
  if (value === null) return "";
  if (value instanceof Date) return `<c r="${reference}" s="1"><v>${value.getTime() / 86_400_000 + 25_569}</v></c>`;
  if (value.formula) return `<c r="${reference}"><f>${value.formula}</f><v>${value.saved ?? ""}</v></c>`;
  if (typeof value === "string") return `<c r="${reference}" t="inlineStr"><is><t>${value}</t></is></c>`;
  return `<c r="${reference}"${typeof value === "boolean" ? ' t="b"' : ""}><v>${Number(value)}</v></c>`;
}

export function workbookOf(sheets: Record<string, unknown[][]>) {
  const schemas = "http://schemas.openxmlformats.org";
  const [main, relations] = [`${schemas}/spreadsheetml/2006/main`, `${schemas}/officeDocument/2006/relationships`];
  const names = Object.keys(sheets);
  const rowXml = (row: unknown[], i: number) =>
    `<row r="${i + 1}">${row.map((value, j) => cellXml(value, `${String.fromCharCode(65 + j)}${i + 1}`)).join("")}</row>`;
  const entries = names.map((name, i) => `<sheet name="${name}" sheetId="${i + 1}" r:id="s${i}"/>`);
  const links = names.map((_, i) => `<Relationship Id="s${i}" Type="${relations}/worksheet" Target="s${i}.xml"/>`);
  return zipOf({
    "xl/workbook.xml": `<workbook xmlns="${main}" xmlns:r="${relations}"><sheets>${entries.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships xmlns="${schemas}/package/2006/relationships">${links.join("")}
      <Relationship Id="t" Type="${relations}/styles" Target="styles.xml"/></Relationships>`,
    "xl/styles.xml": `<styleSheet xmlns="${main}"><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>`,
    ...Object.fromEntries(
      names.map((name, i) => [
        `xl/s${i}.xml`,
        `<worksheet xmlns="${main}"><sheetData>${sheets[name].map(rowXml).join("")}</sheetData></worksheet>`,
      ]),
    ),
  });
}
