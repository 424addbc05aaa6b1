import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { dataFile, hasData } from "../../support/data.ts";
import { problem, read } from "./support.ts";
import { npyHeader } from "./writers.ts";

const countsOf = (column: number) => `SELECT count(*) FROM t GROUP BY c${column} ORDER BY c${column}`;
const pines = [10776, 46, 1428, 830, 237, 483, 730, 28, 478, 20, 972, 2455, 593, 205, 1265, 386, 93];

describe.skipIf(!hasData)("public datasets", () => {
  test.each([
    ["indian-pines/Indian_pines_corrected.npy", "indian-pines/Indian_pines_gt.npy", 200, pines],
    ["indian-pines/Indian_pines_corrected.npy", "indian-pines/Indian_pines_gt.mat", 200, pines],
    ["salinas-a/SalinasA_corrected.mat", "salinas-a/SalinasA_gt.mat", 204, [1790, 391, 1343, 616, 1525, 674, 799]],
    ["covtype-binary/cover.npz", undefined, 10, [283301, 2747]],
  ])("%s with %s has its published class counts", async (file, labels, width, counts) => {
    const { names, rows } = await read(dataFile(file), { labels: labels && dataFile(labels), sql: countsOf(width) });
    expect(names).toHaveLength(width + 1);
    expect(rows.flat()).toEqual(counts);
  });

  test.each([
    [
      "Salinas",
      512,
      217,
      [56975, 2009, 3726, 1976, 1394, 2678, 3959, 3579, 11271, 6203, 3278, 1068, 1927, 916, 1070, 7268, 1807],
    ],
    ["PaviaU", 610, 340, [164624, 6631, 18649, 2099, 3064, 1345, 5029, 1330, 3682, 947]],
    ["Pavia", 1096, 715, [635488, 65971, 7598, 3090, 2685, 6584, 9248, 7287, 42826, 2863]],
    ["Botswana", 1476, 256, [374608, 270, 101, 251, 215, 269, 269, 259, 203, 314, 248, 305, 181, 268, 95]],
    ["KSC", 512, 614, [309157, 761, 243, 256, 252, 161, 229, 105, 431, 520, 404, 419, 503, 927]],
  ])("the map of %s has its published class counts", async (scene, height, width, counts) => {
    const cube = Buffer.concat([npyHeader("|u1", [height, width, 1]), Buffer.alloc(height * width)]);
    const labels = dataFile(`hyperspectral-ground-truth/${scene}_gt.mat`);
    expect((await read(cube, { labels, sql: countsOf(1) })).rows.flat()).toEqual(counts);
  });

  const matrix = [
    [1, 2, 3, 4, 5],
    [2, 0, 0, 0, 0],
    [3, 0, 0, 0, 0],
  ];
  const theta = [Array.from({ length: 9 }, (_, i) => (i * Math.PI) / 4)];
  const samples = {
    testbool: { rows: [[1], [0]] },
    testdouble: { rows: theta },
    testhdf5: { rows: theta, format: "matlab7.3" },
    testmatrix: { rows: matrix },
    testminus: { rows: [[-1]] },
    testsparse: { rows: matrix },
    test3dmatrix: problem("UNUSABLE_DATA", /cube with no labels/),
    testcomplex: problem("UNUSABLE_DATA", /complex numbers/),
    testmulti: problem("AMBIGUOUS_FILE", /"theta"/, "options.variable"),
    teststruct: problem("UNUSABLE_DATA", /is a struct/),
  };
  const sample = (name: string) => dataFile(`formats/matlab/${name}`);

  test.each(hasData ? readdirSync(sample("")) : [])("MATLAB's own %s is read or refused by name", async (name) => {
    const wanted = name.includes("_4.2") ? problem("UNSUPPORTED_FORMAT", /MATLAB 4/) : samples[name.split("_")[0]];
    expect(await read(sample(name)).catch((error) => error)).toMatchObject(wanted);
  });

  test("MATLAB's own big-endian cube, and one variable of several", async () => {
    const labels = Buffer.concat([npyHeader("|u1", [2, 3]), Buffer.alloc(6)]);
    const { rows } = await read(sample("test3dmatrix_6.1_SOL2.mat"), { labels });
    expect(rows).toEqual([1, 3, 5, 2, 4, 6].map((first) => [first, first + 6, first + 12, first + 18, 0]));
    expect((await read(sample("testmulti_7.4_GLNX86.mat"), { variable: "a" })).rows).toEqual(matrix);
  });
});
