import type { Changes } from "../../../lib/platform/changes.ts";
import { Problem, type ProblemData } from "../../../lib/problem.ts";
import { isFinal, type Page, type Status } from "../../../lib/spec/resource.ts";

interface WorkRow {
  id: string;
  status: Status;
  warnings: unknown;
  error: unknown;
  finishedAt: Date | null;
}

interface WorkFields {
  id: string;
  status: Status;
  warnings: string[];
  error?: ProblemData;
  finishedAt?: string;
}

export function workOf(row: WorkRow): WorkFields {
  return {
    id: row.id,
    status: row.status,
    warnings: row.warnings as string[],
    error: (row.error as ProblemData | null) ?? undefined,
    finishedAt: row.finishedAt?.toISOString(),
  };
}

export function resourceOf(row: WorkRow & { createdAt: Date }): WorkFields & { createdAt: string } {
  return { ...workOf(row), createdAt: row.createdAt.toISOString() };
}

/** The row, or a problem. `path` is the request field that holds the id, if it is not in the URL. */
export async function found<Row>(
  noun: string,
  id: string,
  find: (where: { id: string }) => Promise<Row | null>,
  path?: string,
): Promise<Row> {
  const row = /^[\da-f-]{36}$/.test(id) ? await find({ id }) : null;
  if (!row) throw new Problem("NOT_FOUND", `There is no ${noun} ${JSON.stringify(id)}.`, path);
  return row;
}

/** Reads a resource as soon as its status is final, or after `waitSeconds`. */
export async function readWhenFinal<Resource extends { status: Status }>(
  changes: Changes,
  id: string,
  waitSeconds: number | undefined,
  signal: AbortSignal,
  read: () => Promise<Resource>,
): Promise<Resource> {
  if (!waitSeconds) return read();
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), waitSeconds * 1000);
  try {
    for await (const _ of changes.watch(id, AbortSignal.any([signal, deadline.signal]))) {
      const resource = await read();
      if (isFinal(resource.status)) return resource;
    }
    return await read();
  } finally {
    clearTimeout(timer);
  }
}

interface PageQuery {
  where: { serial: { gt?: number } };
  orderBy: { serial: "asc" };
  take: number;
}

/** One page of rows, oldest first. The token says where the page ended, so changes meanwhile skip and repeat nothing. */
export async function readPage<Row extends { serial: number }>(
  { pageSize, pageToken }: Page,
  findMany: (query: PageQuery) => Promise<Row[]>,
): Promise<{ rows: Row[]; nextPageToken?: string }> {
  const after = pageToken && /^after (\d{1,9})$/.exec(Buffer.from(pageToken, "base64url").toString());
  if (after === null) throw new Problem("INVALID_REQUEST", "That is not a nextPageToken of this list.", "pageToken");
  const rows = await findMany({
    where: { serial: { gt: after ? Number(after[1]) : undefined } },
    orderBy: { serial: "asc" },
    take: pageSize + 1,
  });
  if (rows.length <= pageSize) return { rows };
  rows.pop();
  return { rows, nextPageToken: Buffer.from(`after ${rows.at(-1)!.serial}`).toString("base64url") };
}
