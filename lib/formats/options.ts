import { z } from "zod";

const columnNames = z.array(z.string());

/** What a caller says about an upload: the columns' roles, and whatever the file itself leaves open. */
export const datasetOptionsSchema = z
  .strictObject({
    name: z.string().min(1).max(200).describe("A name for the dataset."),
    label: z.string().describe("The column that holds the class. Default: the last column."),
    ignore: columnNames.describe("Columns that are kept in the dataset but are no features, such as identifiers."),
    categorical: columnNames.describe("Columns whose values are categories although they look like numbers or dates."),
    numeric: columnNames.describe("Columns that are numbers although they look like codes, such as 007."),
    labelMap: z.record(z.string(), z.string().min(1)).describe("Renames labels. Labels given one name are merged."),
    missingLabels: z
      .enum(["refuse", "drop"])
      .describe("What happens to rows with no label. Default: the file is refused."),
    format: z
      .enum(["csv", "parquet", "json", "xlsx", "arff", "libsvm"])
      .describe("`csv` covers any delimiter, `json` covers JSON Lines, and `arff` covers KEEL. Default: by content."),
    entry: z.string().describe("The file to read in a zip archive that holds several."),
    encoding: z.string().describe("The text's encoding, such as `windows-1252` or `utf-16le`. Default: `utf-8`."),
    delimiter: z
      .string()
      .regex(/^[^"\r\n]$/u, "Give one character that is no double quote or line break.")
      .describe("The character between fields. A space stands for any run of spaces and tabs. Default: by content."),
    decimal: z.enum([".", ","]).describe("The decimal mark. The other mark may group thousands. Default: by content."),
    header: z.boolean().describe("Whether the first row holds the columns' names. Default: by content."),
    skipRows: z.int().min(0).max(1_000_000).describe("How many lines lie above the table. Default: by content."),
    skipFooter: z.int().min(0).max(1000).describe("How many lines that are not blank lie below the table."),
    dateOrder: z.enum(["dmy", "mdy", "ymd"]).describe("How to read a date such as 01/02/03. Default: by content."),
    missing: z
      .array(z.string())
      .max(100)
      .describe("The values that mean missing, in any column. They replace the usual ones, such as `?` and `NA`."),
    sheet: z.string().describe("The sheet to read in a workbook that has several."),
    features: z.int().min(1).describe("How many features a LIBSVM file has. Default: its highest index."),
    variable: z.string().describe("The array that holds the features, in an .npz or MATLAB file."),
    labelsVariable: z.string().describe("The array that holds the labels, in an .npz or MATLAB file."),
  })
  .partial();

export type DatasetOptions = z.output<typeof datasetOptionsSchema>;
