const LINEAGE = ["_source", "_partner"];

/** The dataset's names, then the lineage's. A column that has one of those already becomes `_source_1`, and so on. */
export function exportedNames(names: string[]): string[] {
  const taken = new Set(names);
  const renamed = (name: string): string => {
    let copy = 1;
    while (taken.has(`${name}_${copy}`)) copy++;
    return `${name}_${copy}`;
  };
  return [...names.map((name) => (LINEAGE.includes(name) ? renamed(name) : name)), ...LINEAGE];
}

/** Puts an apostrophe before text that a spreadsheet would run. A signed number, or a sign alone, is no formula. */
export function defused(text: string): string {
  return /^[=+\-@\t\r]/.test(text) && !/^[+-]((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?)?$/i.test(text) ? `'${text}` : text;
}
