import type { Limits } from "../limits.ts";
import { Problem } from "../problem.ts";
import { readArrays } from "./arrays/read.ts";
import { ingestCells } from "./cells/load.ts";
import { checkStart, detectFormat } from "./detect.ts";
import { type Job, type SqlJob, type Upload, withSql } from "./job.ts";
import type { DatasetOptions } from "./options.ts";
import { ingestParquet } from "./parquet.ts";
import type { Profile } from "./profile.ts";
import { draftOfTyped } from "./table/relation.ts";
import { store } from "./table/store.ts";
import { readArff } from "./text/arff.ts";
import { ingestCsv } from "./text/csv.ts";
import { readJson } from "./text/json.ts";
import { readLibsvm } from "./text/libsvm.ts";
import { textFile } from "./text/lines.ts";
import { type Unpacked, unpack } from "./unpack.ts";
import { readWorkbook } from "./xlsx.ts";

export type { Upload };

export interface IngestRequest {
  file: Upload;
  /** For arrays that keep their labels in a second file. */
  labels?: Upload;
  options: DatasetOptions;
  limits: Limits;
  /** Where the Parquet file goes. */
  output: string;
  blockBytes?: Job["blockBytes"];
}

async function ingestArrays(file: Upload, labelsUpload: Upload | undefined, job: SqlJob): Promise<Profile> {
  const { options, limits, db, workspace } = job;
  const labels = labelsUpload && (await unpack(labelsUpload, undefined, (start) => checkStart(start, {}), job));
  const table = await readArrays({ file, labels, options, limits }, db, workspace);
  table.warnings.forEach(job.warn);
  return store(await draftOfTyped(table, job), job);
}

async function ingestUnpacked(file: Unpacked, labels: Upload | undefined, job: Job): Promise<Profile> {
  const format = await detectFormat(file, job.options);
  if (format === "arrays") return withSql(job, (sql) => ingestArrays(file, labels, sql));
  if (labels) {
    const detail = "Only .npy, .npz and MATLAB files take a second file. A table holds its labels in a column.";
    throw new Problem("INVALID_REQUEST", detail, "labels");
  }
  if (format === "parquet") return withSql(job, (sql) => ingestParquet(file.path, sql));
  if (format === "xlsx") return ingestCells(await readWorkbook(file, job), job);
  const text = textFile(file.path, job.options.encoding);
  if (format === "csv") return ingestCsv(text, job);
  const read = { arff: readArff, json: readJson, libsvm: readLibsvm }[format];
  return ingestCells(await read(text, job), job);
}

/** Reads an upload in any format, which it leaves as it is, and writes the dataset as `profile.ts` describes. */
export async function ingest(
  { file: upload, labels, ...request }: IngestRequest,
  workspace: Job["workspace"],
  host: Job["host"],
): Promise<{ profile: Profile; warnings: string[] }> {
  const warnings = new Set<string>();
  const job: Job = { ...request, workspace, host, warn: (message) => void warnings.add(message) };
  const file = await unpack(upload, job.options.entry, (start) => checkStart(start, job.options), job);
  const profile = await ingestUnpacked(file, labels, job);
  if (file.layers.length > 0) profile.reading.compression = file.layers.join("+");
  if (file.entry !== undefined) profile.reading.entry = file.entry;
  return { profile, warnings: [...warnings] };
}
