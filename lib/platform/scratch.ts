import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Store } from "./store.ts";

/** A temporary folder for one piece of work. Compute processes see files here, and never the store. */
export interface ScratchFolder {
  path: string;
  /** A path that is not in use yet. */
  newFile(): string;
  /** Brings an object from the store, and gives its path. */
  fetch(key: string): Promise<string>;
}

export class Scratch {
  readonly #root: string;
  readonly #store: Store;

  constructor(root: string, store: Store) {
    this.#root = root;
    this.#store = store;
  }

  /** Creates the root, and removes what killed instances left in it. Folders are named after their process. */
  async open(): Promise<void> {
    await mkdir(this.#root, { recursive: true, mode: 0o700 });
    for (const name of await readdir(this.#root)) {
      if (!isAnotherProcess(Number.parseInt(name))) await rm(join(this.#root, name), { recursive: true, force: true });
    }
  }

  async use<T>(work: (folder: ScratchFolder) => Promise<T>): Promise<T> {
    const path = await mkdtemp(join(this.#root, `${process.pid}-`));
    let files = 0;
    const newFile = (): string => join(path, `file-${files++}`);
    const fetch = async (key: string): Promise<string> => {
      const file = newFile();
      await this.#store.fetch(key, file);
      return file;
    };
    try {
      return await work({ path, newFile, fetch });
    } finally {
      await rm(path, { recursive: true, force: true, maxRetries: 3 });
    }
  }
}

function isAnotherProcess(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}
