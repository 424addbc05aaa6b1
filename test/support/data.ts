import { existsSync } from "node:fs";
import { resolve } from "node:path";

const folder = process.env.BALLAST_DATA_DIR;

/** Tests on the public datasets are skipped without them: `test.skipIf(!hasData)`. */
export const hasData = folder !== undefined && existsSync(folder);

export const dataFile = (path: string) => resolve(folder ?? "", path);
