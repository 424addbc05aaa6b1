import { dayMs, monthNumber, readDate } from "../cells/dates.ts";

export interface Token {
  text: string;
  quoted: boolean;
  /** Whether a comma stands between it and the token before. */
  afterComma: boolean;
}

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

/** Splits at commas and white space, up to a comment. Braces are tokens. Undefined if a quote is not closed. */
export function tokenize(line: string): Token[] | undefined {
  const tokens: Token[] = [];
  const bare = /[^\s,{}]+|[{}]/y;
  let afterComma = false;
  for (let at = 0; at < line.length && line[at] !== "%"; ) {
    const start = line[at];
    if (start === "'" || start === '"') {
      let end = at + 1;
      while (end < line.length && line[end] !== start) end += line[end] === "\\" ? 2 : 1;
      if (end >= line.length) return undefined;
      const text = line.slice(at + 1, end).replace(/\\(.)/g, (_, letter: string) => ESCAPES[letter] ?? letter);
      tokens.push({ text, quoted: true, afterComma });
      [at, afterComma] = [end + 1, false];
    } else if (start === ",") {
      if (afterComma || tokens.length === 0) tokens.push({ text: "", quoted: false, afterComma });
      [at, afterComma] = [at + 1, true];
    } else {
      bare.lastIndex = at;
      const text = bare.exec(line)?.[0];
      at += text?.length ?? 1;
      if (text === undefined) continue;
      tokens.push({ text, quoted: false, afterComma });
      afterComma = false;
    }
  }
  if (afterComma) tokens.push({ text: "", quoted: false, afterComma });
  return tokens;
}

export function isBrace(token: Token | undefined, brace: "{" | "}"): boolean {
  return token?.text === brace && !token.quoted;
}

/** Where commas separate values, words with only spaces between them are one value, as KEEL writes them. */
export function joinWords(tokens: Token[]): Token[] {
  if (!tokens.some(({ afterComma }) => afterComma)) return tokens;
  const values: Token[] = [];
  for (const token of tokens) {
    const last = values.at(-1);
    if (token.afterComma || token.quoted || !last || last.quoted) values.push(token);
    else values[values.length - 1] = { ...last, text: `${last.text} ${token.text}` };
  }
  return values;
}

/** Reads dates by a pattern of Java's SimpleDateFormat, in milliseconds since 1970, or NaN. */
export function dateReader(pattern: string | undefined): (text: string) => number {
  const anySpelling = (text: string): number => readDate(text)?.ymd ?? NaN;
  if (pattern === undefined || pattern.startsWith("yyyy-MM-dd")) return anySpelling;
  const fields: string[] = [];
  const source = pattern
    .slice(0, 60)
    .replace(/'([^']*)'|([a-zA-Z])\2*|./g, (run, literal?: string, letter?: string) => {
      if (!letter) return (literal ?? run).replace(/\W/g, "\\$&");
      fields.push(letter);
      if (letter === "a" || letter === "E" || run.startsWith("MMM")) return "([a-zA-Z]{2,9})(?![a-zA-Z])";
      if (!"yMdHhmsS".includes(letter)) return "(?!)()";
      return run.length > 2 ? `(\\d{${run.length}})` : letter === "y" ? "(\\d\\d)" : "(\\d\\d|\\d(?!\\d))";
    });
  const expression = new RegExp(`^${source}$`);
  return (text) => {
    const match = expression.exec(text);
    if (!match) return NaN;
    const part = (letter: string, otherwise = "0"): string => match[fields.indexOf(letter) + 1 || -1] ?? otherwise;
    const month = Number(part("M", "1")) || monthNumber(part("M"));
    const hours = Number(part("H")) + (Number(part("h")) % 12) + (/pm/i.test(part("a")) ? 12 : 0);
    const clock = ((hours * 60 + Number(part("m"))) * 60 + Number(part("s"))) * 1000 + Number(part("S"));
    return dayMs(part("y", "1970"), month, Number(part("d", "1"))) + clock;
  };
}
