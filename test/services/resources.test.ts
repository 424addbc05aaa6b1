import { describe, expect, test, vi } from "vitest";
import { blobsCsv, quick, useServer } from "../support/server.ts";

const server = useServer({ BALLAST_THREADS: "1" });

const rowsOf = async (resample) => {
  const [header, ...lines] = (await server.get(`/resamples/${resample.id}/rows?format=csv`)).trim().split("\n");
  return lines.map((line) => Object.fromEntries(line.split(",").map((cell, j) => [header.split(",")[j], cell])));
};

describe("a dataset", () => {
  const csv = "id,amount,zip,Class\n1,10.5,10115,ok\n2,,20095,ok\n3,7,10115,ok\n4,99,80331,fraud\n";

  test("says what it holds", async () => {
    const dataset = await server.upload(csv, { name: "a\u0000b", ignore: ["id"], categorical: ["zip"] });
    expect(dataset).toMatchObject({
      status: "succeeded",
      name: "a\u0000b",
      rows: 4,
      imbalanceRatio: 3,
      classes: [
        { label: "fraud", count: 1 },
        { label: "ok", count: 3 },
      ],
      columns: [
        { role: "ignored" },
        { name: "amount", type: "numeric", missing: 1 },
        { type: "categorical" },
        { role: "label" },
      ],
    });
  });

  test("gets a new label column without a second upload, and outlives its source", async () => {
    const source = await server.upload(`${csv}5,3,20095,ok\n6,4,80331,ok\n`, {
      ignore: ["id", "zip"],
      labelMap: { ok: "fine" },
    });
    const derived = await server.finish("datasets", { source: source.id, label: "zip" });
    expect(derived.classes.map(({ label }) => label)).toEqual(["10115", "20095", "80331"]);
    expect((await server.send("DELETE", `/datasets/${source.id}`)).status).toBe(204);
    expect(await rowsOf(await server.finish("resamples", { dataset: derived.id, steps: [] }))).toHaveLength(6);
  });

  test("cannot be deleted while in use, and frees all its storage afterwards", async () => {
    const before = server.files();
    const { id } = await server.upload(blobsCsv([50, 10]));
    const resample = await server.finish("resamples", { dataset: id, steps: [{ kind: "smote" }] });
    await rowsOf(resample);
    const { experiment } = await server.run({ ...quick, datasets: [{ id }] });
    for (const user of [`/experiments/${experiment.id}`, `/resamples/${resample.id}`]) {
      expect((await server.send("DELETE", `/datasets/${id}`)).body).toMatchObject({
        reason: "IN_USE",
        detail: expect.stringContaining(user),
      });
      expect((await server.send("DELETE", user)).status).toBe(204);
    }
    expect((await server.send("DELETE", `/datasets/${id}`)).status).toBe(204);
    await vi.waitFor(() => expect(server.files()).toEqual(before));
  });

  test("is listed page by page", async () => {
    const { datasets } = await server.get("/datasets");
    const first = await server.get("/datasets?pageSize=1");
    const rest = await server.get(`/datasets?pageToken=${first.nextPageToken}`);
    expect([...first.datasets, ...rest.datasets]).toEqual(datasets);
    expect(rest.nextPageToken).toBeUndefined();
  });
});

describe("a resample", () => {
  test("gives rows in the dataset's units, each new one on the line between its parents", async () => {
    const dataset = await server.upload(blobsCsv([40, 8]));
    const resample = await server.finish("resamples", { dataset: dataset.id, steps: [{ kind: "smote" }] });
    expect(resample.before).toEqual([
      { label: "fraud", count: 8 },
      { label: "ok", count: 40 },
    ]);
    expect(resample.after).toEqual([
      { label: "fraud", count: 40 },
      { label: "ok", count: 40 },
    ]);
    const rows = await rowsOf(resample);
    const made = rows.filter((row) => row._partner !== "");
    expect(made).toHaveLength(32);
    for (const row of made) {
      const gapIn = (x) => (row[x] - rows[row._source][x]) / (rows[row._partner][x] - rows[row._source][x]);
      expect(gapIn("x1")).toBeCloseTo(gapIn("x0"), 6);
    }
  });

  test("takes its download with it when it is deleted", async () => {
    const dataset = await server.upload(blobsCsv([40, 8]));
    const resample = await server.finish("resamples", { dataset: dataset.id, steps: [{ kind: "smote" }] });
    await rowsOf(resample);
    const own = () => server.files().filter((path) => path.includes(resample.id));
    expect(own()).toHaveLength(2);
    await server.send("DELETE", `/resamples/${resample.id}`);
    expect(own()).toEqual([]);
  });

  test("is the same whether or not its steps needed the features", async () => {
    const dataset = await server.upload(blobsCsv([40, 8]));
    const steps = [{ kind: "rus" }, { kind: "smote" }];
    const [alone, followed] = [steps.slice(0, 1), steps].map(async (chain) =>
      rowsOf(await server.finish("resamples", { dataset: dataset.id, steps: chain })),
    );
    expect(await alone).toHaveLength(16);
    expect(await followed).toEqual(await alone);
  });

  test.each([{ epochs: 10 }, { maxEpochs: 10 }])(
    "runs outputEnn anywhere in a chain, with the learner %j",
    async (rounds) => {
      const dataset = await server.upload(blobsCsv([200, 30], { gap: 1 }));
      const steps = [{ kind: "smote" }, { kind: "outputEnn" }, { kind: "rus" }];
      const { after, learner } = await server.finish("resamples", {
        dataset: dataset.id,
        steps,
        learner: { kind: "mlp", ...rounds },
      });
      expect(after[0].count).toBe(after[1].count);
      expect(after[0].count).toBeLessThan(200);
      expect(learner.epochs).toBeLessThanOrEqual(10);
    },
  );
});

test("the service describes itself", async () => {
  const { paths, components } = await server.get("/openapi.json");
  expect(paths["/datasets"].post.requestBody.content).toHaveProperty([
    "multipart/form-data",
    "schema",
    "properties",
    "file",
  ]);
  expect(paths["/experiments"].post.requestBody.content["application/json"].schema.required).toEqual(["datasets"]);
  const references = JSON.stringify({ paths, components }).matchAll(/"\$ref":"([^"]*)"/g);
  for (const [, reference] of references)
    expect(components.schemas).toHaveProperty([reference.replace("#/components/schemas/", "")]);
  expect((await server.get("/methods")).steps).toContainEqual(
    expect.objectContaining({ kind: "smote", defaults: expect.objectContaining({ k: 5 }) }),
  );
  for (const path of ["/healthz", "/readyz", "/docs"]) expect((await server.send("GET", path)).status).toBe(200);
});
