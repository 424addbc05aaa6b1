import { z } from "zod";
import { datasetOptionsSchema } from "../../../lib/formats/options.ts";
import { datasetSchema, derivedDatasetSchema } from "../../../lib/spec/dataset.ts";
import { parseRequest } from "../../../lib/spec/parse.ts";
import { problemResponses } from "./problems.ts";
import { type App, accepted, standardRoutes, type UseCases } from "./route.ts";
import { receiveUpload } from "./upload.ts";

const resource = datasetSchema.meta({ id: "Dataset" });

const uploadSchema = z.object({
  options: datasetOptionsSchema.optional(),
  file: z.file(),
  labels: z.file().optional().describe("The labels, for formats that keep them in a second file."),
});

export function datasetRoutes(app: App, { datasets, platform }: UseCases): void {
  standardRoutes(app, "Dataset", resource, datasets);
  const content = Object.fromEntries(
    Object.entries({ "multipart/form-data": uploadSchema, "application/json": derivedDatasetSchema }).map(
      ([type, schema]) => [type, { schema: z.toJSONSchema(schema, { io: "input" }) }],
    ),
  );
  app.post(
    "/datasets",
    {
      schema: {
        tags: ["datasets"],
        operationId: "createDataset",
        summary: "Upload a dataset, or read an earlier upload with other options",
        response: { 202: resource, ...problemResponses },
      },
      // An upload is checked as it streams in, so its body is described here and not validated by the framework.
      config: { extraSchema: { body: { content } } },
    },
    async (request, reply) => {
      if (!request.isMultipart()) {
        const { source, ...options } = parseRequest(derivedDatasetSchema, request.body);
        return accepted(reply, "datasets", await datasets.derive(source, options));
      }
      const dataset = await platform.scratch.use(async (folder) => {
        const { options, files } = await receiveUpload(request, folder, platform.config.limits);
        return datasets.create(options, files);
      });
      return accepted(reply, "datasets", dataset);
    },
  );
}
