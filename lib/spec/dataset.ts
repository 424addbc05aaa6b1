import { z } from "zod";
import { datasetOptionsSchema } from "../formats/options.ts";
import { profileSchema } from "../formats/profile.ts";
import { resourceFields } from "./resource.ts";

export const uploadedFileSchema = z.object({
  part: z.enum(["file", "labels"]),
  name: z.string(),
  sizeBytes: z.int(),
  sha256: z.string(),
});
export type UploadedFile = z.output<typeof uploadedFileSchema>;

export const derivedDatasetSchema = datasetOptionsSchema.safeExtend({
  source: z.string().describe("A dataset whose files are read again. Its options apply where none is given here."),
});

export const datasetSchema = z.object({
  ...resourceFields,
  name: z.string(),
  options: datasetOptionsSchema,
  files: z.array(uploadedFileSchema),
  ...profileSchema.partial().shape,
  imbalanceRatio: z.number().optional().describe("The largest class count over the smallest."),
});
export type DatasetResource = z.output<typeof datasetSchema>;

export function datasetName({ options, files }: Pick<DatasetResource, "options" | "files">): string {
  return options.name ?? files.find(({ part }) => part === "file")!.name;
}
