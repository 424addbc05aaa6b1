export type DecimalMark = "." | ",";

/** The ways to read a piece of text as a number. NaN where a decimal mark does not fit it. */
export interface NumberReadings {
  ".": number;
  ",": number;
  /** A currency or percent sign, if it has one. */
  unit: string;
}

export const PLAIN_NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;

/** Thousands are grouped in threes or, as in India, in twos before the last three. */
function grammar(mark: string, group: string): RegExp {
  const grouped = `[1-9]\\d{0,2}(?:[${group} '’]\\d{3})+|[1-9]\\d?(?:[${group}]\\d\\d)+[${group}]\\d{3}`;
  return new RegExp(`^(?:(?:\\d+|${grouped})(?:[${mark}]\\d*)?|[${mark}]\\d+)(?:[eE][+-]?\\d+)?$`);
}

const WITH_POINT = grammar(".", ",");
const WITH_COMMA = grammar(",", ".");
const UNIT = /[\p{Sc}%]/u;
const LONGEST_NUMBER = 400;

/** Reads numbers as people and spreadsheets write them: 1,234.5, 1 234,5, −3, (3), 3-, $5, 5 %, inf. */
export function readNumber(text: string): NumberReadings | undefined {
  if (text.length > LONGEST_NUMBER) return undefined;
  if (/^[+-]?(inf|infinity|∞)$/i.test(text)) {
    const value = text[0] === "-" ? -Infinity : Infinity;
    return { ".": value, ",": value, unit: "" };
  }
  if (!/\p{Nd}/u.test(text)) return undefined;
  const plain = text
    .replace(/[\uff0b-\uff19\u00a0\u2009\u202f]/g, (wide) => wide.normalize("NFKC"))
    .replace(/[−–]/g, "-");
  const unit = UNIT.exec(plain)?.[0] ?? "";
  const signed = unit ? plain.replace(/^([(+-]?)\p{Sc} ?| ?[\p{Sc}%](?=\)?$)/u, "$1") : plain;
  const negative = /^-(.*)$|^\((.*)\)$|^(.*)-$/.exec(signed);
  const digits = negative ? (negative[1] ?? negative[2] ?? negative[3]) : signed.replace(/^\+/, "");
  const sign = negative ? -1 : 1;
  const point = WITH_POINT.test(digits) ? sign * Number(digits.replace(/[, '’]/g, "")) : NaN;
  const comma = WITH_COMMA.test(digits) ? sign * Number(digits.replace(/[. '’]/g, "").replace(",", ".")) : NaN;
  return Number.isNaN(point) && Number.isNaN(comma) ? undefined : { ".": point, ",": comma, unit };
}

/** NaN unless the text is a number under this mark, with this unit or none. */
export function toNumber(text: string, mark: DecimalMark, unit = ""): number {
  const bare = mark === "." ? text : text.includes(".") ? "" : text.replace(",", ".");
  if (PLAIN_NUMBER.test(bare)) return Number(bare);
  const readings = readNumber(text);
  return readings && (readings.unit === "" || readings.unit === unit) ? readings[mark] : NaN;
}
