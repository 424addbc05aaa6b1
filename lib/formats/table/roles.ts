import { Problem } from "../../problem.ts";
import { checkColumnCount, type Job, quote, quoteSome } from "../job.ts";

/** The columns' final names, and the options that name columns as positions. */
export interface Roles {
  names: string[];
  label: number;
  ignored: Set<number>;
  categorical: Set<number>;
  numeric: Set<number>;
}

export function positionalName(columnIndex: number): string {
  return `c${columnIndex + 1}`;
}

export function foldText(text: string): string {
  return text.normalize("NFKC").trim().toLowerCase();
}

function uniqueNames(given: string[], warn: Job["warn"]): string[] {
  const reserved = new Set(given);
  const taken = new Set<string>();
  const nextSuffix = new Map<string, number>();
  const renamed: string[] = [];
  const names = given.map((original, j) => {
    const stem = original || positionalName(j);
    let name = stem;
    let suffix = nextSuffix.get(stem) ?? 2;
    while (taken.has(name) || (name !== original && reserved.has(name))) name = `${stem}_${suffix++}`;
    nextSuffix.set(stem, suffix);
    taken.add(name);
    if (name !== original) renamed.push(name);
    return name;
  });
  if (renamed.length > 0) {
    const advice =
      given[0] === "" ? " An unnamed first column often numbers the rows: if so, name it in `ignore`." : "";
    warn(`Columns with an empty or repeated name are called ${quoteSome(renamed)}.${advice}`);
  }
  return names;
}

/** Finds a column by its exact name or, failing that, as the only one that differs just in case or spacing. */
function columnFinder(names: string[]): (name: string, path: string) => number {
  const exact = new Map(names.map((name, j) => [name, j]));
  const folded = new Map<string, number>();
  names.map(foldText).forEach((name, j) => folded.set(name, folded.has(name) ? -1 : j));
  return (name, path) => {
    const found = exact.get(name) ?? folded.get(foldText(name)) ?? -1;
    if (found >= 0) return found;
    const detail = `There is no column ${quote(name)}. The columns are ${quoteSome(names, 30)}.`;
    throw new Problem("UNKNOWN_COLUMN", detail, `options.${path}`);
  };
}

/** `ownLabel` is the label column where the format names one. */
export function assignRoles(given: string[], ownLabel: string | undefined, { options, limits, warn }: Job): Roles {
  checkColumnCount(given.length, limits);
  const names = uniqueNames(given, warn);
  const find = columnFinder(names);
  const [ignored, categorical, numeric] = (["ignore", "categorical", "numeric"] as const).map(
    (option) => new Set(options[option]?.map((name, i) => find(name, `${option}[${i}]`))),
  );
  const labelName = options.label ?? ownLabel;
  const label = labelName === undefined ? names.findLastIndex((_, j) => !ignored.has(j)) : find(labelName, "label");
  if (label < 0 || ignored.has(label)) {
    throw new Problem("INVALID_REQUEST", "The label column cannot be ignored.", "options.ignore");
  }
  const both = [...numeric].find((j) => categorical.has(j));
  if (both !== undefined) {
    throw new Problem("INVALID_REQUEST", `${quote(names[both])} is also named in \`categorical\`.`, "options.numeric");
  }
  if (ignored.size === names.length - 1) warn("The dataset has a label and no features, so nothing can be learnt.");
  return { names, label, ignored, categorical, numeric };
}
