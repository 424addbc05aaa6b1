import { beforeAll, describe, expect, test } from "vitest";
import { blobsCsv, csvOf, endless, quick, useServer } from "../support/server.ts";
import { blobs } from "../support/tables.ts";

const server = useServer();
let binary;
let threeClasses;

beforeAll(async () => {
  binary = await server.upload(blobsCsv([600, 40]));
  threeClasses = await server.upload(blobsCsv([300, 60, 12], { gap: 2.5 }));
});

const on = (dataset, entry = {}) => ({ datasets: [{ id: dataset.id, ...entry }] });
const armOf = (results, treatment) => results.arms.find((arm) => arm.treatment === treatment);
const countsOf = (classes) => Object.fromEntries(classes.map(({ label, count }) => [label, count]));

describe("a grid", () => {
  test("runs every arm on every fold, adds the baseline, and names a winner", async () => {
    const { experiment, trials, results } = await server.run({
      ...on(binary),
      ...quick,
      split: { kind: "kfold", folds: 4 },
      repeats: 2,
      treatments: [{ steps: [{ kind: "smote" }, { kind: "enn", classes: "all" }] }],
      metric: "gMean",
    });
    expect(experiment).toMatchObject({ status: "succeeded", progress: { done: 16, failed: 0, total: 16 } });
    expect(experiment.spec.treatments[0]).toMatchObject({ name: "smote+enn", steps: [{ k: 5 }, { k: 3 }] });

    // Test folds hold original rows only, whatever was done to the training rows.
    for (const { confusion } of trials) expect(confusion.counts.map((row) => row[0] + row[1])).toEqual([10, 150]);
    expect(countsOf(trials.find(({ treatment }) => treatment === "none").trainedOn)).toEqual({ fraud: 30, ok: 450 });

    const [treated, untreated] = [armOf(results, "smote+enn"), armOf(results, "none")];
    const own = trials.filter(({ treatment }) => treatment === "smote+enn").map(({ metrics }) => metrics.gMean);
    expect(treated).toMatchObject({ dataset: binary.id, learner: "mlp", trials: 8, failed: 0, status: "succeeded" });
    expect(treated.metrics.gMean.mean).toBeCloseTo(own.reduce((a, b) => a + b) / 8, 12);
    expect(treated.metrics.gMean.low).toBeLessThan(treated.metrics.gMean.mean);
    expect(treated.metrics.gMean.mean).toBeGreaterThan(untreated.metrics.gMean.mean + 0.1);
    expect(results.verdict.winners).toEqual([{ dataset: binary.id, task: 0, treatment: "smote+enn", learner: "mlp" }]);
  });

  test("needs nothing but a dataset", async () => {
    const { experiment, results } = await server.run(on(await server.upload(blobsCsv([150, 30], { gap: 4 }))));
    expect(experiment.spec).toMatchObject({ preset: "auto", metric: "averagePrecision", decision: { kind: "tuned" } });
    expect(experiment.progress.failed).toBe(0);
    expect(armOf(results, "none").metrics.averagePrecision.mean).toBeGreaterThan(0.9);
  });

  test("ranks arms across datasets", async () => {
    const datasets = [
      { id: binary.id },
      { id: threeClasses.id, positive: ["fraud"] },
      { id: threeClasses.id, positive: ["error"] },
    ];
    const treatments = [{ steps: [{ kind: "ros" }] }, { steps: [{ kind: "rus" }] }];
    const { results } = await server.run({ ...quick, datasets, treatments, metric: "gMean" });
    const scores = [0, 1, 2].map((task) =>
      results.arms.filter((arm) => arm.task === task).map((arm) => arm.metrics.gMean.mean),
    );
    const direct = await server.send("POST", "/comparisons", {
      kind: "friedman",
      methods: ["ros", "rus", "none"],
      scores,
    });
    expect(direct.status).toBe(200);
    expect(results.comparison).toEqual(direct.body);
    expect(results.verdict.winners).toHaveLength(3);
  });

  test("takes a binary task out of many classes", async () => {
    const rest = await server.run({ ...quick, ...on(threeClasses, { positive: ["error"] }) });
    expect(countsOf(rest.trials[0].trainedOn)).toEqual({ error: 8, negative: 252 });
    const pair = await server.run({ ...quick, ...on(threeClasses, { positive: ["error"], negative: ["ok"] }) });
    expect(countsOf(pair.trials[0].trainedOn)).toEqual({ error: 8, ok: 210 });
  });

  test("takes categories and missing values through every kind of step", async () => {
    const data = blobs([200, 30], 2);
    const cells = data.cells.map(([a, b], i) => [
      i % 7 === 0 ? "" : a,
      b,
      i % 11 === 0 ? "" : data.labels[i] ? "web" : `shop ${i % 40}`,
    ]);
    const dataset = await server.upload(csvOf({ cells, labels: data.labels }));
    const { steps } = await server.get("/methods");
    const treatments = steps.map(({ kind }) => ({ steps: [{ kind }] }));
    const { results } = await server.run({ ...quick, ...on(dataset), treatments });
    for (const arm of results.arms)
      expect(arm.metrics.rocAuc.mean, `${arm.treatment}: ${arm.reason}`).toBeGreaterThan(0.8);
  });
});

describe("the deepSampling preset", () => {
  test("has the study's 16 treatments, and reports a chain that cannot run without sinking the rest", async () => {
    const dataset = await server.upload(blobsCsv([200, 14, 10], { gap: 0.3 }));
    const { experiment, results } = await server.run({
      ...on(dataset),
      preset: "deepSampling",
      repeats: 1,
      learners: quick.learners,
    });
    expect(experiment.status).toBe("succeeded");
    expect(results.arms).toHaveLength(16);
    expect(armOf(results, "smote+enn*").status).toBe("succeeded");
    const stuck = results.arms.filter(({ status }) => status !== "succeeded");
    expect(stuck.map(({ treatment }) => treatment)).toContain("tomek+smote");
    for (const arm of stuck)
      expect(arm).toMatchObject({
        status: "notApplicable",
        failed: 1,
        reason: expect.stringMatching(/"(fraud|error|ok)"/),
      });
  });

  test("takes a scene's network by name", async () => {
    const request = { ...on(binary), preset: "deepSampling", learners: [{ kind: "mlp", network: "botswana" }] };
    const { body } = await server.send("POST", "/experiments?validateOnly=true", request);
    expect(body.spec.learners[0]).toMatchObject({ hidden: [30, 30, 30, 30, 30, 30], epochs: 250, batchSize: 1000 });
    expect(body.trials).toBe(160);
    expect(countsOf(body.folds[0].test)).toEqual({ fraud: 12, ok: 180 });
  });
});

describe("inner validation", () => {
  test("a search keeps the candidate that does best", async () => {
    const learners = [{ ...quick.learners[0], learningRate: { search: [1e-6, 0.02] } }];
    const treatments = [{ steps: [{ kind: "smote", k: { search: [1, 5] } }] }];
    const { trials } = await server.run({
      ...quick,
      ...on(binary),
      learners,
      treatments,
      baseline: false,
      repeats: 2,
      metric: "rocAuc",
    });
    for (const { chosen } of trials) {
      expect(chosen.learner.learningRate).toBe(0.02);
      expect([1, 5]).toContain(chosen.steps[0].k);
    }
  });

  test("a candidate that only inner folds can run gives way to the next", async () => {
    const steps = [
      { kind: "tomek", onEmptyClass: "allow" },
      { kind: "smote", k: { search: [50, 27] } },
    ];
    const { trials } = await server.run({ ...quick, ...on(binary), treatments: [{ steps }], baseline: false });
    // Inner folds lower both to the same k, so 50 comes first.
    expect(trials[0].chosen.steps[1].k).toBe(27);
    expect(trials[0].warnings).toContainEqual(expect.stringMatching(/candidate of the search was left out.*28 rows/));
  });

  test("sets rows aside once where classes are large, and refits on all rows after inner folds", async () => {
    const request = { ...quick, learners: [{ kind: "mlp", hidden: [8], maxEpochs: 30 }] };
    const large = await server.run({ ...request, ...on(await server.upload(blobsCsv([500, 100]))) });
    expect(countsOf(large.trials[0].trainedOn)).toEqual({ fraud: 56, ok: 280 });
    const scarce = await server.run({ ...request, ...on(binary) });
    expect(countsOf(scarce.trials[0].trainedOn)).toEqual({ fraud: 28, ok: 420 });
    expect(scarce.trials[0].chosen.learner.epochs).toBeLessThanOrEqual(30);
  });

  test("a tuned decision finds the rare class that argmax misses", async () => {
    const request = { ...quick, ...on(binary), split: { kind: "kfold" }, metric: "gMean" };
    const [plain, tuned] = await Promise.all([
      server.run(request),
      server.run({ ...request, decision: { kind: "tuned" } }),
    ]);
    expect(tuned.results.arms[0].metrics.gMean.mean).toBeGreaterThan(plain.results.arms[0].metrics.gMean.mean + 0.1);
  });

  test("pure noise scores at chance, with oversampling, early stopping and tuning all on", async () => {
    const uploads = [1, 2, 3, 4].map((seed) => server.upload(csvOf(blobs([190, 10], 8, { gap: 0, seed }))));
    const { results } = await server.run({
      datasets: (await Promise.all(uploads)).map(({ id }) => ({ id })),
      treatments: [{ steps: [{ kind: "ros" }] }],
      learners: [{ kind: "mlp", hidden: [32], maxEpochs: 40, learningRate: 0.02 }],
      baseline: false,
    });
    const mean = results.arms.reduce((total, arm) => total + arm.metrics.rocAuc.mean, 0) / 4;
    expect(Math.abs(mean - 0.5)).toBeLessThan(0.15);
  });

  test("probabilities refer to the real class frequencies after resampling", async () => {
    const labels = Array.from({ length: 1000 }, (_, i) => Number(i < 10));
    const dataset = await server.upload(csvOf({ cells: labels.map(() => [1.5]), labels }));
    const { trials } = await server.run({
      ...quick,
      ...on(dataset),
      treatments: [{ steps: [{ kind: "rus" }] }],
      baseline: false,
    });
    // Always saying 0.01 has a log loss of 0.056; saying 0.5 has 0.693.
    expect(trials[0].metrics.logLoss).toBeCloseTo(0.056, 2);
  });
});

test("a change to one row leaves the model alone in the fold that tests on it", async () => {
  const { cells, labels } = blobs([120, 30], 2);
  const run = async (shift: number) => {
    const edited = cells.map((row, i) => row.map((value) => Math.round(2 * value) + (i === 0 ? shift : 0)));
    const dataset = await server.upload(csvOf({ cells: edited, labels }));
    const treatments = [{ steps: [{ kind: "smote" }, { kind: "enn", classes: "all" }] }];
    const request = {
      ...on(dataset),
      treatments,
      baseline: false,
      learners: [{ kind: "mlp", hidden: [4], maxEpochs: 8 }],
    };
    return (await server.run(request)).trials;
  };
  const [plain, edited] = await Promise.all([0, 1000.5].map(run));
  // The one fold that did not train on the row has the same model, which finds the same rows of the other class.
  const facts = ({ trainedOn, chosen, confusion }) => JSON.stringify([trainedOn, chosen, confusion.counts[0]]);
  expect(plain.filter((trial, fold) => facts(trial) === facts(edited[fold]))).toHaveLength(1);
});

describe("a separate test dataset", () => {
  test("is scored whole, with its columns matched by name", async () => {
    const lines = blobsCsv([90, 10], { seed: 5 }).split("\n");
    const [plain, reversed] = await Promise.all([
      server.upload(lines.join("\n")),
      server.upload(lines.map((line) => line.split(",").reverse().join()).join("\n"), { label: "label" }),
    ]);
    const [a, b] = await Promise.all(
      [plain, reversed].map(({ id }) => server.run({ ...quick, ...on(binary, { test: id }) })),
    );
    expect(countsOf(a.trials[0].trainedOn)).toEqual({ fraud: 40, ok: 600 });
    expect(a.trials[0].confusion.counts.flat().reduce((x, y) => x + y)).toBe(100);
    expect(b.trials[0].metrics).toEqual(a.trials[0].metrics);
  });

  test("with labels spelt otherwise is refused, and a labelMap settles it without a second upload", async () => {
    const dotted = await server.upload(csvOf(blobs([90, 10], 4), ["ok.", "fraud."]));
    const refusal = await server.send("POST", "/experiments", { ...quick, ...on(binary, { test: dotted.id }) });
    expect(refusal.body).toMatchObject({ reason: "UNKNOWN_LABEL", errors: [{ path: "datasets[0].test" }] });
    const labelMap = JSON.parse(/"labelMap": (\{.*\})/.exec(refusal.body.detail)![1]);
    const mended = await server.finish("datasets", { source: dotted.id, labelMap });
    const { experiment } = await server.run({ ...quick, ...on(binary, { test: mended.id }) });
    expect(experiment).toMatchObject({ status: "succeeded", warnings: [] });
  });

  test("with a label that training lacks says what becomes of those rows", async () => {
    const { experiment, trials } = await server.run({
      ...quick,
      ...on(binary, { test: threeClasses.id, positive: ["fraud"] }),
    });
    expect(experiment.warnings).toEqual([expect.stringMatching(/"error".*12 rows count as negative/)]);
    expect(trials[0].confusion.counts.map((row) => row[0] + row[1])).toEqual([60, 312]);
  });
});

describe("progress and cancellation", () => {
  test("events count the trials up to the end", async () => {
    const { body } = await server.send("POST", "/experiments", { ...quick, ...on(binary), repeats: 6 });
    const stream = (await server.send("GET", `/experiments/${body.id}/events`)).body;
    const events = [...stream.matchAll(/event: (\w+)\ndata: (.*)\n/g)].map(([, name, data]) => ({
      name,
      ...JSON.parse(data),
    }));
    expect(events[0].name).toBe("progress");
    expect(events.at(-1)).toMatchObject({ name: "end", status: "succeeded", progress: { done: 6, total: 6 } });
  });

  test.each(["cancel", "delete"])("%s stops running trials and frees their threads", async (how) => {
    const path = `/experiments/${(await server.send("POST", "/experiments", { ...endless, ...on(binary), repeats: 50 })).body.id}`;
    expect((await server.get(`${path}?wait=1`)).status).toBe("running");
    await (how === "cancel" ? server.send("POST", `${path}/cancel`) : server.send("DELETE", path));
    expect((await server.run({ ...quick, ...on(binary) })).experiment.status).toBe("succeeded");
    const after = await server.get(path);
    expect(after).toMatchObject(
      how === "cancel" ? { status: "cancelled", progress: { done: 0 } } : { reason: "NOT_FOUND" },
    );
  });

  test("an upload and a download do not wait for long fits", async () => {
    const resample = await server.finish("resamples", { dataset: binary.id, steps: [{ kind: "rus" }] });
    const { body } = await server.send("POST", "/experiments", { ...endless, ...on(binary), repeats: 4 });
    await server.get(`/experiments/${body.id}?wait=1`);
    expect((await server.upload(blobsCsv([20, 5]))).status).toBe("succeeded");
    expect((await server.get(`/resamples/${resample.id}/rows`)).trim().split("\n")).toHaveLength(81);
    const cancelled = await server.send("POST", `/experiments/${body.id}/cancel`, undefined, {
      "content-type": "application/json",
    });
    expect(cancelled.body).toMatchObject({ status: "cancelled", progress: { done: 0 } });
  });

  test("cancelling what has finished changes nothing", async () => {
    const { experiment } = await server.run({ ...quick, ...on(binary) });
    expect((await server.send("POST", `/experiments/${experiment.id}/cancel`)).body).toEqual(experiment);
  });
});

test("an experiment fails when no trial succeeds, with the cause", async () => {
  const dataset = await server.upload(csvOf(blobs([300, 8], 4, { gap: 0 })));
  const treatments = [{ steps: [{ kind: "enn", classes: "all", onEmptyClass: "allow" }] }];
  const { experiment } = await server.run({ ...quick, ...on(dataset), treatments, baseline: false });
  expect(experiment).toMatchObject({
    status: "failed",
    error: { reason: "NOT_APPLICABLE", detail: expect.stringContaining('"fraud"') },
  });
});

test("nothing above was logged as an error", () => {
  expect(server.logs.filter(({ level }) => level >= 40).map(({ err }) => err?.message)).toEqual([]);
});
