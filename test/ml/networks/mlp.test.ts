import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { where } from "#lib/ml/arrays";
import { compile } from "#lib/ml/networks/compile";
import { examplesOf } from "#lib/ml/networks/examples";
import { mlp } from "#lib/ml/networks/mlp";
import { perceptron } from "#lib/ml/networks/perceptron";
import { validationLoss } from "#lib/ml/networks/stopping";
import { scoreRows } from "#lib/ml/onnx/score";
import { seededRandom } from "#lib/ml/random";
import { plainRecipe, rowsOf, select } from "#lib/ml/table/rows";
import { blobs, contextOf, tableOf } from "../../support/tables.ts";

const fit = (training, validation, parameters, context = contextOf()) =>
  mlp.fit(training, validation, mlp.parameters.parse(parameters), context);

const hex = ({ onnx }) => Buffer.from(onnx).toString("hex");

function halves({ cells, labels }) {
  const table = tableOf(cells, labels);
  const half = (parity: number) => where(labels.length, (i) => i % 2 === parity);
  const training = rowsOf(table, "standard", half(0));
  return { training, validation: { ...training, recipe: plainRecipe(table, half(1)) } };
}

async function predictions({ onnx }, rows) {
  const classCount = rows.table.classes.names.length;
  const scores = await scoreRows(onnx, rows, contextOf().threads);
  return Array.from(rows.recipe.labels, (_, i) => {
    const row = scores.subarray(i * classCount, (i + 1) * classCount);
    return row.indexOf(Math.max(...row));
  });
}

const accuracy = async (fitted, rows) =>
  (await predictions(fitted, rows)).filter((label, i) => label === rows.recipe.labels[i]).length /
  rows.recipe.labels.length;

describe("parameters", () => {
  const resolved = (given) => mlp.resolve!(mlp.parameters.parse(given));

  test("a scene supplies what is not given", () => {
    expect(resolved({ network: "indian" })).toMatchObject({ hidden: [60, 60, 60, 60], epochs: 500, batchSize: 100 });
    expect(resolved({ network: "ksc", epochs: 3, hidden: [] })).toMatchObject({
      hidden: [],
      epochs: 3,
      batchSize: 1000,
    });
  });

  test("without a scene, early stopping chooses the epochs", () => {
    expect(resolved({})).not.toHaveProperty("epochs");
  });

  test.each([{}, { network: "botswana" }])("%j resolves to something that resolves to itself", (given) => {
    expect(resolved(JSON.parse(JSON.stringify(resolved(given))))).toStrictEqual(resolved(given));
  });

  test.each([
    { hidden: [0] },
    { hidden: [1e6] },
    { epochs: 1.5 },
    { batchSize: 0 },
    { learningRate: 0 },
    { layers: 2 },
  ])("%j is refused", (given) => expect(mlp.parameters.safeParse(given).success).toBe(false));
});

test("with its defaults it learns a boundary that no line can draw, even from a small table", async () => {
  const random = seededRandom(1);
  const cells = Array.from({ length: 300 }, () => [random() - 0.5, random() - 0.5]);
  const { training, validation } = halves({ cells, labels: cells.map(([x, y]) => Number(x * y > 0)) });
  expect(await accuracy(await fit(training, validation, {}), validation)).toBeGreaterThan(0.93);
});

test("the seed, and the choice to average, decide the weights", async () => {
  const { training } = halves(blobs([100, 20], 3));
  const graphOf = async (seed: number, averageWeights = true) =>
    hex(await fit(training, undefined, { epochs: 3, averageWeights }, contextOf({ seed })));
  expect(await graphOf(1)).toBe(await graphOf(1));
  expect(await graphOf(1)).not.toBe(await graphOf(2));
  expect(await graphOf(1)).not.toBe(await graphOf(1, false));
});

test("fits that overlap in time do not disturb each other", async () => {
  const { training } = halves(blobs([200, 40], 3));
  const fitWith = (seed: number) => fit(training, undefined, { epochs: 3 }, contextOf({ seed }));
  const inTurn = [await fitWith(1), await fitWith(2)];
  expect((await Promise.all([fitWith(1), fitWith(2)])).map(hex)).toEqual(inTurn.map(hex));
});

test("a class without training rows has a score, and is never predicted", async () => {
  const { training, validation } = halves(blobs([200, 20, 200], 2, { gap: 3 }));
  const seen = select(
    training,
    where(training.recipe.labels.length, (i) => training.recipe.labels[i] !== 1),
  );
  expect(new Set(await predictions(await fit(seen, validation, {}), validation))).toEqual(new Set([0, 2]));
});

describe("early stopping", () => {
  const { training, validation } = halves(blobs([120, 40], 30));

  test("returns the best epoch, exactly as that many epochs give it", async () => {
    const stopped = await fit(training, validation, {});
    expect(stopped.rounds).toBeGreaterThan(1);
    expect(stopped.rounds).toBeLessThan(100);
    expect(hex(stopped)).toBe(hex(await fit(training, undefined, { epochs: stopped.rounds })));
  });

  test("ends at maxEpochs, and says so", async () => {
    const context = contextOf();
    expect((await fit(training, validation, { maxEpochs: 2 }, context)).rounds).toBe(2);
    expect(context.warnings).toEqual([expect.stringContaining("maxEpochs")]);
  });

  test("needs validation rows", async () => {
    await expect(fit(training, undefined, {})).rejects.toMatchObject({ reason: "NOT_APPLICABLE" });
  });

  test("does not blame a network for the resampling", async () => {
    const skewed = rowsOf(tableOf([[0], [0], [0], [0]], [0, 0, 0, 1]), "none");
    const { program } = await compile(perceptron(1, [], 2));
    const examples = await examplesOf(skewed, contextOf().threads);
    // Each network predicts its training frequencies, which is the best that these rows allow.
    const entropy = -(0.75 * Math.log(0.75) + 0.25 * Math.log(0.25));
    expect(await validationLoss(program, examples, [9, 9])(new Float32Array(4))).toBeCloseTo(entropy, 6);
    expect(await validationLoss(program, examples, [9, 3])(Float32Array.of(0, 0, Math.log(3), 0))).toBeCloseTo(
      entropy,
      6,
    );
  });
});

describe("refusals", () => {
  test.each([1e30, 1e300])("unscaled values of %d diverge", async (size) => {
    const rows = rowsOf(tableOf([[size], [-size], [size], [-size]], [0, 0, 1, 1]), "none");
    await expect(fit(rows, undefined, { epochs: 2 })).rejects.toMatchObject({ reason: "DIVERGED" });
  });

  test("a network too large for memory is refused before it is built", async () => {
    const { training } = halves(blobs([10, 10], 2));
    const fitting = fit(training, undefined, { hidden: [30_000, 30_000], epochs: 1 });
    await expect(fitting).rejects.toMatchObject({ reason: "LIMIT_EXCEEDED" });
  });

  test("no rows are refused", async () => {
    const { training } = halves(blobs([10, 10], 2));
    await expect(fit(select(training, []), undefined, { epochs: 1 })).rejects.toMatchObject({
      reason: "UNUSABLE_DATA",
    });
  });
});

test("the registry loads neither TensorFlow.js nor ONNX Runtime, and tracing prints nothing", () => {
  const script = `
    import { createRequire } from "node:module";
    await import("#lib/ml/learners/registry");
    const loaded = Object.keys(createRequire(import.meta.url).cache).filter((path) => /tensorflow|onnxruntime/.test(path));
    const { compile } = await import("#lib/ml/networks/compile");
    await compile((await import("#lib/ml/networks/perceptron")).perceptron(2, [2], 2));
    console.log(JSON.stringify(loaded));`;
  expect(execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" })).toBe("[]\n");
});
