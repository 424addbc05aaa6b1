import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { beforeAll, expect, test, vi } from "vitest";
import { blobsCsv, quick, uploadForm, useServer } from "../support/server.ts";

const server = useServer({
  BALLAST_MAX_UPLOAD_BYTES: "200000",
  BALLAST_MAX_TRIALS: "500",
  BALLAST_MEMORY_BYTES: String(2 ** 31),
});
let dataset;

beforeAll(async () => {
  dataset = await server.upload(blobsCsv([63, 6]));
});

const stored = async () => ({
  files: server.files(),
  lists: await Promise.all(["datasets", "resamples", "experiments"].map((name) => server.get(`/${name}`))),
});

async function expectRefusal(send: () => Promise<any>, reason: string, path: string | undefined, detail: RegExp) {
  const before = await stored();
  const { status, headers, body } = await send();
  expect(headers.get("content-type")).toMatch(/^application\/problem\+json/);
  expect(body).toMatchObject({ status, reason, detail: expect.stringMatching(detail) });
  expect(body.errors[0]?.path).toBe(path);
  expect(await stored()).toEqual(before);
}

const only = (...steps) => ({ treatments: [{ steps }] });
const sweep = (count: number) => ({ search: Array.from({ length: count }, (_, i) => i + 1) });

test.each([
  [{ repeat: 2 }, "INVALID_REQUEST", "repeat", /Unknown field/],
  [only({ kind: "smote", neighbours: 3 }), "INVALID_REQUEST", "treatments[0].steps[0].neighbours", /Unknown field/],
  [only({ kind: "smoat" }), "INVALID_REQUEST", "treatments[0].steps[0].kind", /one of: ros, smote/],
  [only({ kind: "smote", k: 0 }), "INVALID_REQUEST", "treatments[0].steps[0].k", />=1/],
  [only({ kind: "smote", k: "5" }), "INVALID_REQUEST", "treatments[0].steps[0].k", /whole number, or \{"search"/],
  [
    { ...only({ kind: "smote" }), split: { kind: "kfold" } },
    "CLASS_TOO_SMALL",
    "treatments[0].steps[0]",
    /"fraud".* 4 .*3/,
  ],
  [
    only({ kind: "ros", target: { kind: "counts", counts: { fraud: 1e9 } } }),
    "LIMIT_EXCEEDED",
    "treatments[0].steps[0]",
    /1000000000 of them in class "fraud".*at most \d+ rows/,
  ],
  [{ split: { kind: "kfold", folds: 7 } }, "CLASS_TOO_SMALL", "split", /"fraud" has 6 rows. At most 6 folds/],
  [only({ kind: "tomek" }, { kind: "smote" }), "CLASS_TOO_SMALL", "treatments[0].steps[1]", /"fraud"/],
  [
    only({ kind: "enn" }, { kind: "rus", target: { kind: "counts", counts: { typo: 3 } } }),
    "UNKNOWN_LABEL",
    "treatments[0].steps[1]",
    /"typo"/,
  ],
  [
    only({ kind: "ros", shrinkage: 1, target: { kind: "counts", counts: { fraud: 4e7 } } }),
    "LIMIT_EXCEEDED",
    "treatments[0].steps[0]",
    /2.9 GiB/,
  ],
  [{ repeats: 501 }, "LIMIT_EXCEEDED", undefined, /501 trials, and BALLAST_MAX_TRIALS allows 500/],
  [
    { learners: [{ kind: "mlp", epochs: sweep(20), batchSize: sweep(20) }] },
    "LIMIT_EXCEEDED",
    "learners[0]",
    /400 combinations/,
  ],
  [
    { learners: [{ kind: "mlp" }, { kind: "mlp" }] },
    "INVALID_REQUEST",
    "learners[0].name",
    /Two learners are called "mlp"/,
  ],
  [{ baseline: false }, "INVALID_REQUEST", "treatments", /Give a treatment/],
  [{ datasets: [{ id: "nope" }] }, "NOT_FOUND", "datasets[0].id", /no dataset "nope"/],
])("the experiment %j is refused with %s", async (change, reason, path, detail) => {
  const request = { ...quick, datasets: [{ id: dataset.id }], ...change };
  await expectRefusal(() => server.send("POST", "/experiments", request), reason, path, detail);
});

test.each([
  [{ positive: ["Fraud"] }, "UNKNOWN_LABEL", "positive", /no label "Fraud". It has "fraud", "ok"/],
  [{ steps: [{ kind: "outputEnn" }] }, "INVALID_REQUEST", "learner", /outputEnn needs a learner/],
  [{ steps: [{ kind: "smote", k: 6 }] }, "CLASS_TOO_SMALL", "steps[0]", /"fraud"/],
])("the resample %j is refused with %s", async (change, reason, path, detail) => {
  await expectRefusal(
    () => server.send("POST", "/resamples", { dataset: dataset.id, steps: [], ...change }),
    reason,
    path,
    detail,
  );
});

function formWith(name: string, value: string) {
  const form = uploadForm("a,b\n1,x\n2,y");
  form.set(name, value);
  return form;
}

test.each([
  ["past the size limit", uploadForm("1,x\n".repeat(60_000)), "LIMIT_EXCEEDED", "file", /BALLAST_MAX_UPLOAD_BYTES/],
  ["with an unknown option", uploadForm("a,b", { lable: "b" }), "INVALID_REQUEST", "options.lable", /Unknown field/],
  ["with options that are no JSON", formWith("options", "{label: b}"), "INVALID_REQUEST", "options", /not valid JSON/],
  ["with an option as a part", formWith("label", "b"), "INVALID_REQUEST", "label", /Unknown part/],
])("an upload %s is refused", async (_, form, reason, path, detail) => {
  await expectRefusal(() => server.send("POST", "/datasets", form), reason, path, detail);
});

test.each([1, 7, 30])(
  "a client that is still sending %i MB gets the refusal, not a broken connection",
  async (megabytes) => {
    const form = uploadForm(Buffer.alloc(megabytes * 1e6, "1,x\n"));
    for (let i = 0; i < 5; i++)
      expect((await server.send("POST", "/datasets", form)).body.reason).toBe("LIMIT_EXCEEDED");
  },
);

test("a file that cannot be read fails with the cause, and none of it is kept", async () => {
  const before = server.files();
  const failed = await server.upload("a,b\n1,x\n2,y\n", { label: "c" });
  expect(failed).toMatchObject({ status: "failed", error: { reason: "UNKNOWN_COLUMN" } });
  await vi.waitFor(() => expect(server.files()).toEqual(before));
  const request = { datasets: [{ id: failed.id }] };
  await expectRefusal(() => server.send("POST", "/experiments", request), "NOT_READY", "datasets[0].id", /"failed"/);
});

test("an upload that breaks off leaves nothing behind", async () => {
  const before = await stored();
  const upload = httpRequest(`${server.url}/datasets`, {
    method: "POST",
    headers: { "content-type": "multipart/form-data; boundary=b" },
  });
  upload.on("error", () => {});
  upload.write(`--b\r\ncontent-disposition: form-data; name="file"; filename="a.csv"\r\n\r\n${"1,x\n".repeat(10_000)}`);
  await vi.waitFor(() => expect(server.files()).not.toEqual(before.files), 10_000);
  upload.destroy();
  await vi.waitFor(async () => expect(await stored()).toEqual(before), 10_000);
});

test("pages of other sites, and names that merely resolve to this machine, are turned away", async () => {
  await expectRefusal(
    () => server.send("POST", "/datasets", uploadForm("a,b"), { origin: "https://example.com" }),
    "FOREIGN_ORIGIN",
    undefined,
    /other sites/,
  );
  const [response] = await once(
    httpRequest(`${server.url}/datasets`, { headers: { host: "example.com" } }).end(),
    "response",
  );
  expect(response.resume().statusCode).toBe(403);
  expect((await server.send("GET", "/datasets", undefined, { origin: server.url })).status).toBe(200);
});

test.each([
  ["/experiments/%00", 404],
  ["/experiments/unknown/events", 404],
  ["/nowhere", 404],
  ["/datasets?pageToken=x", 400],
  ["/datasets?size=1", 400],
])("GET %s is a problem with status %i", async (path, status) => {
  expect((await server.get(path)).status).toBe(status);
});
