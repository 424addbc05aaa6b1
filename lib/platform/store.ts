import { existsSync } from "node:fs";
import { link, mkdir, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";

/** Immutable objects under keys such as `datasets/ID/table`. Work on them happens in a `Scratch` folder. */
export interface Store {
  /** Takes over a scratch file. Unless it is `disposable`, it survives a power cut once this returns. */
  put(key: string, path: string, options?: { disposable: boolean }): Promise<void>;
  /** Makes the object a scratch file, to be read only. The file outlives the object's removal. */
  fetch(key: string, path: string): Promise<void>;
  has(key: string): Promise<boolean>;
  /** Removes an object, or all objects under a prefix that ends where a key has a slash. */
  remove(keyOrPrefix: string): Promise<void>;
}

export const keys = {
  dataset: (id: string): string => `datasets/${id}`,
  upload: (id: string, part: string): string => `datasets/${id}/upload-${part}`,
  parquet: (id: string): string => `datasets/${id}/table`,
  recipe: (resampleId: string): string => `resamples/${resampleId}`,
  /** All that can be computed again, by the dataset or resample that it comes from. */
  cache: (...path: string[]): string => ["cache", ...path].join("/"),
};

/** A folder on the file system of the scratch folders, so that nothing is ever copied. */
export class LocalStore implements Store {
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  async put(key: string, path: string, { disposable } = { disposable: false }): Promise<void> {
    const target = this.#pathOf(key);
    if (!disposable) await flush(path);
    await mkdir(dirname(target), { recursive: true, mode: 0o700 });
    await rename(path, target);
    if (!disposable) await flush(dirname(target));
  }

  async fetch(key: string, path: string): Promise<void> {
    await link(this.#pathOf(key), path);
  }

  has(key: string): Promise<boolean> {
    return Promise.resolve(existsSync(this.#pathOf(key)));
  }

  async remove(keyOrPrefix: string): Promise<void> {
    await rm(this.#pathOf(keyOrPrefix), { recursive: true, force: true });
  }

  #pathOf(key: string): string {
    if (!/^[\w-]+(\/[\w-]+)*$/.test(key)) throw new Error(`"${key}" is not an object key`);
    return join(this.#root, key);
  }
}

async function flush(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}
