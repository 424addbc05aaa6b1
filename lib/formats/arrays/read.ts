import { stat } from "node:fs/promises";
import type { DuckDBConnection } from "@duckdb/node-api";
import { type Limits, limitVariable } from "../../limits.ts";
import { Problem } from "../../problem.ts";
import type { Workspace } from "../duckdb.ts";
import { checkRoom, MOST_EXPANSION } from "../room.ts";
import { type ArrayOptions, type Choice, choose, type Listing, list } from "./choose.ts";
import { type ArrayFormat, arrayFormatOf } from "./detect.ts";
import { refuseLabelMap } from "./label-map.ts";
import { columnCount, labelLayout } from "./layout.ts";
import { listMatlab5 } from "./matlab5.ts";
import { listNpy } from "./npy.ts";
import { listNpz } from "./npz.ts";
import { createRelation } from "./relation.ts";
import { RowCursor } from "./rows.ts";
import { cellCount, type Source, type Upload, type Variable } from "./variable.ts";

export type { Upload };

export interface ArraysRequest {
  file: Upload;
  labels?: Upload;
  options: ArrayOptions;
  limits: Limits;
}

export interface ArraysTable {
  /** A DuckDB table or view with the columns c0, c1, … */
  relation: string;
  names: string[];
  /** The label column, where the labels are an array of their own. */
  label?: string;
  format: string;
  warnings: string[];
}

const listers: Record<ArrayFormat, (source: Source) => Variable[] | Promise<Variable[]>> = {
  npy: listNpy,
  npz: listNpz,
  matlab5: listMatlab5,
  "matlab7.3": async (source) => (await import("./matlab73.ts")).listMatlab73(source),
  matlab4: ({ name }) => {
    throw new Problem("UNSUPPORTED_FORMAT", `${name} is a MATLAB 4 file. Load it and save it again with -v7.`);
  },
};

/** Reads a matrix, or a cube as one row a pixel in row-major order, into a table, with its labels as the last column. */
export async function readArrays(
  request: ArraysRequest,
  db: DuckDBConnection,
  workspace: Workspace,
): Promise<ArraysTable> {
  const { options, limits } = request;
  const file = await listingOf(request.file, "file", limits, workspace);
  const labelsFile = request.labels && (await listingOf(request.labels, "labels", limits, workspace));
  const choice = choose(file, labelsFile, options);
  checkLimits(file.source, choice);

  const { features, labels, layout } = choice;
  // A sparse matrix is never on disk at its dense size.
  await checkRoom(workspace.folder, Math.min(features.unpackedBytes, MOST_EXPANSION * file.source.sizeBytes));
  const cells = await features.open();
  const featureRows = (): RowCursor => new RowCursor(file.source, features, cells, layout);
  if (labels === undefined && options.label === undefined) refuseLabelMap(features, file, featureRows());
  const cursors = [featureRows()];
  if (labels !== undefined) {
    cursors.push(new RowCursor((labelsFile ?? file).source, labels, await labels.open(), labelLayout(labels.shape)));
  }
  const relation = await createRelation(db, workspace, cursors, features.unpackedBytes);

  const names = Array.from({ length: columnCount(features.shape, layout) }, (_, j) => `c${j + 1}`);
  // A `label` that names the array has to name the column too.
  const isNamed = labels?.name === options.label && !names.includes(options.label ?? "");
  const label = labels && (isNamed ? labels.name : "label");
  const warnings = [layout.note, leftOut(file, choice, options)].filter((warning) => warning !== undefined);
  return { relation, names: label === undefined ? names : [...names, label], label, format: file.format, warnings };
}

async function listingOf(
  upload: Upload,
  field: string,
  limits: Limits,
  workspace: Workspace,
): Promise<Listing & { source: Source; format: ArrayFormat }> {
  const { name, path } = upload;
  const format = await arrayFormatOf(path);
  if (format === undefined) throw new Problem("UNSUPPORTED_FORMAT", `${name} is no .npy, .npz or MATLAB file.`, field);
  const source = { name, path, sizeBytes: (await stat(path)).size, limits, workspace };
  const variables = await listers[format](source);
  if (variables.length === 0) throw new Problem("UNUSABLE_DATA", `${name} holds no array.`, field);
  return { name, variables, source, format };
}

function checkLimits({ name, limits }: Source, { features, labels, layout }: Choice): void {
  const columns = columnCount(features.shape, layout) + (labels === undefined ? 0 : 1);
  const unpackedBytes = features.unpackedBytes + (labels?.unpackedBytes ?? 0);
  const exceeded = (what: string, limit: keyof Limits): Problem =>
    new Problem("LIMIT_EXCEEDED", `${name} ${what}. The limit is ${limits[limit]} (${limitVariable(limit)}).`);
  if (columns > limits.columns) throw exceeded(`has ${columns} columns`, "columns");
  if (unpackedBytes > limits.unpackedBytes) throw exceeded(`unpacks to ${unpackedBytes} bytes`, "unpackedBytes");
}

/** Says what was picked, wherever the options left a choice. */
function leftOut(
  { name, variables }: Listing,
  { features, labels }: Choice,
  options: ArrayOptions,
): string | undefined {
  if (options.variable !== undefined && (options.labelsVariable ?? options.label) !== undefined) return undefined;
  const unused = variables.filter((one) => one !== features && one !== labels && cellCount(one.shape) > 1);
  if (unused.length === 0) return undefined;
  const used = `The features are ${list([features])}${labels ? ` and the labels are ${list([labels])}` : ""}.`;
  return `${used} ${name} also holds ${list(unused)}, which the dataset leaves out.`;
}
