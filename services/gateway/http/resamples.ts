import { z } from "zod";
import { resampleRequestSchema, resampleSchema, rowsFormatSchema } from "../../../lib/spec/resample.ts";
import { problemResponses } from "./problems.ts";
import { type App, accepted, params, signalOf, standardRoutes, type UseCases } from "./route.ts";

const tags = ["resamples"];
const resource = resampleSchema.meta({ id: "Resample" });
const mediaTypes = { csv: "text/csv; charset=utf-8", parquet: "application/vnd.apache.parquet" };

export function resampleRoutes(app: App, { resamples }: UseCases): void {
  standardRoutes(app, "Resample", resource, resamples);
  app.post(
    "/resamples",
    {
      schema: {
        tags,
        operationId: "createResample",
        summary: "Run steps on a whole dataset",
        body: resampleRequestSchema,
        response: { 202: resource, ...problemResponses },
      },
    },
    async (request, reply) => accepted(reply, "resamples", await resamples.create(request.body)),
  );
  const content = Object.fromEntries(Object.values(mediaTypes).map((type) => [type, { schema: z.unknown() }]));
  app.get(
    "/resamples/:id/rows",
    {
      schema: {
        tags,
        operationId: "getResampleRows",
        summary: "Download the rows, with their lineage",
        params,
        querystring: z.strictObject({ format: rowsFormatSchema }),
        response: { 200: { description: "The rows", content }, ...problemResponses },
      },
    },
    async ({ params: { id }, query: { format } }, reply) => {
      const { sizeBytes, stream } = await resamples.rows(id, format, signalOf(reply));
      return reply
        .type(mediaTypes[format])
        .headers({ "content-length": sizeBytes, "content-disposition": `attachment; filename="${id}.${format}"` })
        .send(stream);
    },
  );
}
