import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The path of a file of this package. This module runs from `dist/lib`. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const { version } = JSON.parse(readFileSync(packageFile("package.json"), "utf8")) as { version: string };
