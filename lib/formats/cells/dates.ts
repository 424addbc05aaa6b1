export const dateOrders = ["dmy", "mdy", "ymd"] as const;
export type DateOrder = (typeof dateOrders)[number];

/** The ways to read a piece of text as milliseconds since 1970 in UTC. NaN where an order does not fit it. */
export type DateReadings = Record<DateOrder, number>;

export const DAY_MS = 86_400_000;

const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const CLOCK =
  /(?:T|,? +|(?<=[a-z]\d{4}):)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?(?:Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?)?$/i;
const DIGITS = /^(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})$/;
const DAY_FIRST = /^(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?([a-z]{3,9})[.,]?[-/ ]?(\d\d|\d{4})$/i;
const MONTH_FIRST = /^([a-z]{3,9})\.?[-/ ](\d\d?)(?:st|nd|rd|th)?,?[-/ ](\d\d|\d{4})$/i;
/** As C's ctime and Unix's date print it: Jan 31 10:00:00 2024. */
const YEAR_LAST = /\b([a-z]{3}) +(\d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$/i;
const ZONE_NAME = /(?<=:\d\d(?:\.\d+)?(?: ?[AP]M)?) [A-Z]{2,4}[TK]$/;
/** Names that stand for several offsets, such as CST, IST and BST, are left out. */
const ZONES: Record<string, string> = {
  GMT: "+00",
  WET: "+00",
  WEST: "+01",
  CET: "+01",
  CEST: "+02",
  EET: "+02",
  EEST: "+03",
  JST: "+09",
  EDT: "-04",
  EST: "-05",
  CDT: "-05",
  MDT: "-06",
  MST: "-07",
  PDT: "-07",
  PST: "-08",
};

/** A year of two digits lies between 1969 and 2068, as in POSIX. */
export function dayMs(yearDigits: string, month: number, day: number): number {
  if (yearDigits.length !== 2 && yearDigits.length !== 4) return NaN;
  const digits = Number(yearDigits);
  const date = new Date(0);
  date.setUTCFullYear(yearDigits.length === 4 ? digits : digits + (digits < 69 ? 2000 : 1900), month - 1, day);
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() : NaN;
}

export function monthNumber(name: string): number {
  return MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;
}

function clockMs([, hour, minute, second = "0", half, offsetHours = "+0", offsetMinutes = "0"]: string[]): number {
  const seconds = Number(second.replace(",", "."));
  if (Number(hour) > (half ? 12 : 24) || Number(minute) > 59 || seconds >= 61) return NaN;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : Number(hour);
  const offset = Number(offsetHours) * 60 + Number(offsetHours[0] + offsetMinutes);
  return (hours * 60 + Number(minute) - offset) * 60_000 + seconds * 1000;
}

const inAnyOrder = (ms: number): DateReadings => ({ dmy: ms, mdy: ms, ymd: ms });

function readDay(text: string): DateReadings | undefined {
  const digits = DIGITS.exec(text);
  if (digits) {
    const [, first, separator, second, third] = digits;
    if (first.length === 4) return third.length > 2 ? undefined : inAnyOrder(dayMs(first, +second, +third));
    // 1.2.10 is a version number.
    if (first.length > 2 || (separator === "." && text.length < 8)) return undefined;
    const ymd = text.length === 8 && third.length === 2 ? dayMs(first, +second, +third) : NaN;
    return { dmy: dayMs(third, +second, +first), mdy: dayMs(third, +first, +second), ymd };
  }
  const [, day, month, year] = DAY_FIRST.exec(text) ?? DAY_FIRST.exec(text.replace(MONTH_FIRST, "$2 $1 $3")) ?? [];
  return year ? inAnyOrder(dayMs(year, monthNumber(month), +day)) : undefined;
}

/** Puts the year before the clock, and an offset in place of a time zone's name. */
function withOffset(text: string, offsetOf: (name: string) => string): string {
  return text.replace(YEAR_LAST, "$1 $2 $4 $3").replace(ZONE_NAME, (name) => ` ${offsetOf(name.trim())}`);
}

/** Whether the text would be a date, but for the name of its time zone. */
export function hasUnknownZone(text: string): boolean {
  return !readDate(text) && readDate(withOffset(text, () => "UTC")) !== undefined;
}

/** Reads 2024-01-31, 31/01/2024, 1/31/24, 31.01.2024, 31 Jan 2024 and Jan 31, 2024, each with or without a time. */
export function readDate(written: string): DateReadings | undefined {
  if (written.length < 6 || written.length > 60 || !/\d\d/.test(written)) return undefined;
  const text = written.includes(" ") ? withOffset(written, (name) => ZONES[name] ?? name) : written;
  const clock = CLOCK.exec(text);
  const day = readDay(text.slice(0, clock?.index).replace(WEEKDAY, ""));
  if (!day) return undefined;
  const ms = clock ? clockMs(clock) : 0;
  const readings = { dmy: day.dmy + ms, mdy: day.mdy + ms, ymd: day.ymd + ms };
  return dateOrders.every((order) => Number.isNaN(readings[order])) ? undefined : readings;
}
