import { z } from "zod";

export const classCountSchema = z.object({ label: z.string(), count: z.int() });

export const columnSchema = z.object({
  name: z.string(),
  type: z.enum(["numeric", "categorical", "time"]).describe("Steps and learners see a time as days since 1970."),
  role: z.enum(["feature", "label", "ignored"]),
  missing: z.int().describe("How many rows have no value."),
  whole: z.boolean().describe("Whether it holds whole numbers, or dates with no time of day."),
});

export const readingSchema = z.object({
  format: z.string(),
  compression: z.string().optional().describe("What was unpacked, from the outside in, such as `zip+gzip`."),
  entry: z.string().optional().describe("The file that was read in a zip archive."),
  sheet: z.string().optional(),
  encoding: z.string().optional(),
  delimiter: z.string().optional(),
  decimal: z.string().optional(),
  dateOrder: z.string().optional().describe("Given where dates do not begin with a year of four digits."),
  header: z.boolean().optional(),
  skipRows: z.int().optional().describe("How many lines above the table were left out."),
  skipFooter: z.int().optional().describe("How many lines below the table were left out."),
  droppedRows: z.int().optional().describe("How many rows were left out for having no label."),
});

/**
 * What ingestion learnt of a dataset. The dataset rests as one Parquet file with these columns, in this order, and the
 * file's rows in their order. A column is stored under `storedName`, since DuckDB's names ignore case: numeric ones in
 * any integer or floating-point type, with null for missing and no NaN or infinity; times as DATE if whole, else
 * as TIMESTAMP in UTC; all others, and the label (after `labelMap`, never null), as text.
 */
export const profileSchema = z.object({
  rows: z.int(),
  label: z.string().describe("The name of the label column."),
  columns: z.array(columnSchema),
  classes: z.array(classCountSchema).describe("In the order of the labels: by value if all are numbers."),
  reading: readingSchema.describe("How the file was read."),
});

export type Column = z.output<typeof columnSchema>;
export type ClassCount = z.output<typeof classCountSchema>;
export type Reading = z.output<typeof readingSchema>;
export type Profile = z.output<typeof profileSchema>;

export function storedName(columnIndex: number): string {
  return `c${columnIndex}`;
}
