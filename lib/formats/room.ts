import { statfs } from "node:fs/promises";
import { Problem } from "../problem.ts";

/** One layer of deflate shrinks nothing by more than 1,032 times, so only layers of layers get past this. */
export const MOST_EXPANSION = 1100;

/** Refuses a file that would unpack to more than half of the free disk space, since its dataset needs the other half. */
export async function checkRoom(folder: string, sizeBytes: number, writtenBytes = 0): Promise<void> {
  const { bavail, bsize } = await statfs(folder);
  if (2 * sizeBytes <= bavail * bsize + writtenBytes) return;
  const detail =
    `The file unpacks to ${sizeBytes} bytes or more, which is over half of the server's free disk space. ` +
    "Send fewer rows, or free some space.";
  throw new Problem("LIMIT_EXCEEDED", detail);
}
