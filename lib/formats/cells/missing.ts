import type { DatasetOptions } from "../options.ts";

/** These mean missing even as a label. */
const plainMissing = ["?", "<null>", "\\N"];

/** These mean missing in a feature, and may or may not as a label. */
export const wordsForMissing =
  "NA N/A n/a <NA> NaN nan NAN -nan NaT NULL null Null #N/A #DIV/0! #VALUE! #REF! #NUM! #NAME? #NULL!".split(" ");

/** These mean missing among numbers or dates, and are values among words. */
const gapsInNumbers = ["None", "none", "na", "N/a", "n.a.", "-", "--", "–", "—", "."];

export interface MissingValues {
  inLabels: Set<string>;
  inText: Set<string>;
  inNumbers: Set<string>;
}

/** A format that is `verbatim` has its own mark for missing, so only the caller's values count. */
export function missingValues(options: DatasetOptions, verbatim = false): MissingValues {
  const missing = options.missing ?? (verbatim ? [] : undefined);
  const inLabels = ["", ...(missing?.map((value) => value.trim()) ?? plainMissing)];
  const inText = missing ? inLabels : [...inLabels, ...wordsForMissing];
  const inNumbers = missing ? inLabels : [...inText, ...gapsInNumbers];
  return { inLabels: new Set(inLabels), inText: new Set(inText), inNumbers: new Set(inNumbers) };
}
