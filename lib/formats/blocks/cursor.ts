import { closeSync, openSync, readSync } from "node:fs";
import { sharedInts } from "../../ml/arrays.ts";
import type { BlockSplitter } from "./splitter.ts";

/** The records of a UTF-8 file that no thread has taken yet. */
export interface Cursor {
  path: string;
  end: number;
  /** The first one's offset and line. */
  next: Float64Array;
  lock: Int32Array;
}

/** Whole records at the start of a splitter's text. A length of 0 tells of a record that does not end. */
export interface Block {
  line: number;
  length: number;
}

const [LINE_FEED, RETURN] = [10, 13];

export function createCursor(path: string, start: number, end: number, line: number): Cursor {
  const next = new Float64Array(new SharedArrayBuffer(16));
  next.set([start, line]);
  return { path, end, next, lock: sharedInts(1) };
}

/** Fills `bytes` from the file, as far as it goes. */
export function readAt(path: string, position: number, bytes: Buffer): Buffer {
  const file = openSync(path, "r");
  try {
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, position));
  } finally {
    closeSync(file);
  }
}

function locked<T>({ lock }: Cursor, work: () => T): T {
  while (Atomics.compareExchange(lock, 0, 0, 1) !== 0) Atomics.wait(lock, 0, 1);
  try {
    return work();
  } finally {
    Atomics.store(lock, 0, 0);
    Atomics.notify(lock, 0, 1);
  }
}

/** Threads take turns, since only a reader that starts at a record knows which line breaks lie inside quotes. */
export function takeBlock(cursor: Cursor, splitter: BlockSplitter): Block | undefined {
  return locked(cursor, () => {
    const [offset, line] = cursor.next;
    if (offset >= cursor.end) return undefined;
    const { text } = splitter;
    let { length } = readAt(cursor.path, offset, text.subarray(0, Math.min(text.length - 1, cursor.end - offset)));
    if (offset + length === cursor.end) text[length++] = LINE_FEED;
    // Its line feed may be yet to come.
    else if (text[length - 1] === RETURN) length--;
    const { end, lines } = splitter.cut(length);
    cursor.next.set([offset + end, line + lines]);
    return { line, length: end };
  });
}

export function stop(cursor: Cursor): void {
  locked(cursor, () => (cursor.next[0] = cursor.end));
}
