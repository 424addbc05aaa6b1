import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { isArrayFile } from "#lib/formats/arrays/detect";
import { inWorkspace } from "../stored/support.ts";
import { fixture, problem, read, readIn } from "./support.ts";
import { matlab, npy, npyHeader, type Written } from "./writers.ts";

const X = [0, 1, 2, 3, 4, 5].map((r) => [0, 1, 2, 3].map((j) => 10 * r + j));
const labelled = (labels: unknown[]) => X.map((row, r) => [...row, labels[r % 3]]);
const numbered = labelled([0, 1, 2]);
const named = labelled(["oak", "épicéa", "old field"]);

const matrix: Written = { shape: [6, 4], at: ([r, j]) => 10 * r + j };
const vector = (...shape: number[]): Written => ({ shape, at: (index) => Math.max(...index) % 3 });
const npz = (arrays: Record<string, Written>) =>
  zipSync(Object.fromEntries(Object.entries(arrays).map(([name, array]) => [`${name}.npy`, npy(array)])));

describe("files that NumPy, SciPy and h5py wrote", () => {
  test("every numeric type, in both byte orders", () =>
    inWorkspace(async (db, workspace) => {
      for (const code of "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split(" ")) {
        for (const variable of [`le_${code}`, `be_${code}`]) {
          expect((await readIn(db, workspace, fixture("types.npz"), { variable })).rows, variable).toEqual(X);
        }
      }
    }));

  test.each([
    ["text.npz", "X", "unicode", named],
    ["text.npz", "X", "big", named],
    ["text.npz", "X", "bytes", named],
    ["text.npz", "X", "flags", labelled([0, 1, 0])],
    ...["scipy.mat", "v73.mat"].flatMap((file): [string, string, string, unknown[][]][] => [
      [file, "cube", "gt", numbered],
      [file, "X", "row", numbered],
      [file, "sparse", "chars", named],
      [file, "X", "cells", named],
    ]),
  ])("%s: %s with %s", async (file, variable, labelsVariable, rows) => {
    const table = await read(fixture(file), { variable, labelsVariable });
    expect(table).toMatchObject({ rows, names: ["c1", "c2", "c3", "c4", "label"], label: "label", warnings: [] });
  });

  test("the labels may come from a file of another format, where their shape picks them", async () => {
    expect(await read(fixture("cube-v2.npy"), { labels: fixture("v73.mat") })).toMatchObject({
      rows: numbered,
      format: "npy",
    });
  });

  test("a MATLAB 7.3 array that is larger than memory is copied in parts", async () => {
    const reading = { variable: "cube", labelsVariable: "gt", memoryBytes: 128 };
    expect((await read(fixture("v73.mat"), reading)).rows).toEqual(numbered);
  });

  test.each([
    ["text.npz", "pickled", /pickled.*astype/],
    ["text.npz", "dates", /type <M8/],
    ["text.npz", "records", /structured/],
    ["text.npz", "complex", /complex numbers/],
    ["scipy.mat", "complex", /complex numbers/],
    ["scipy.mat", "struct", /is a struct/],
    ["v73.mat", "complex", /complex numbers/],
    ["v73.mat", "struct", /is a struct/],
  ])("%s: %s is refused", async (file, name, message) => {
    for (const reading of [{ variable: "X", labelsVariable: name }, { variable: name }]) {
      await expect(read(fixture(file), reading)).rejects.toMatchObject(problem("UNUSABLE_DATA", message));
    }
  });

  test("a SciPy sparse archive is refused by name", () =>
    expect(read(fixture("sparse.npz"))).rejects.toMatchObject(problem("UNSUPPORTED_FORMAT", /sparse/)));

  test("an HDF5 array cannot take its values from another file", () =>
    expect(read(fixture("v73.mat"), { variable: "outside", label: "c1" })).rejects.toMatchObject(
      problem("UNREADABLE_FILE", /external/),
    ));
});

describe("shapes", () => {
  test("pixels come out in row-major order for any memory order, band axis and slab size", () =>
    inWorkspace(async (db, workspace) => {
      const lengths = fc.uniqueArray(fc.integer({ min: 1, max: 60 }), { minLength: 3, maxLength: 3 });
      const cases = fc.tuple(
        lengths,
        fc.nat(2),
        fc.boolean(),
        fc.boolean(),
        fc.boolean(),
        fc.integer({ min: 2, max: 99 }),
      );
      const check = async ([[height, width, many], bandAxis, fortran, mapFortran, littleEndian, lines]) => {
        const bands = many % 5 === height || many % 5 === width || many % 5 === 0 ? 61 : many % 5;
        const value = (y: number, x: number, band: number) => (y * 100 + x) * 100 + band;
        const at = (index: number[]) => value(...(index.toSpliced(bandAxis, 1) as [number, number]), index[bandAxis]);
        const cube = npy(
          { shape: [height, width].toSpliced(bandAxis, 0, bands), at, storage: "i4" },
          { fortran, littleEndian },
        );
        const labels = npy(
          { shape: [height, width], at: ([y, x]) => y * 100 + x, storage: "u2" },
          { fortran: mapFortran },
        );
        const { rows, warnings } = await readIn(db, workspace, cube, {
          labels,
          memoryBytes: lines * width * bands * 4,
        });
        const wanted = Array.from({ length: height * width }, (_, pixel) => {
          const [y, x] = [Math.floor(pixel / width), pixel % width];
          return [...Array.from({ length: bands }, (_, band) => value(y, x, band)), y * 100 + x];
        });
        expect(rows.join(";")).toBe(wanted.join(";"));
        expect(warnings).toHaveLength(bandAxis === 2 ? 0 : 1);
      };
      await fc.assert(fc.asyncProperty(cases, check), {
        seed: 1,
        numRuns: 80,
        examples: [[[[59, 50, 3], 2, true, false, true, 60]]],
      });
    }));

  test("a cube that fits its map in several ways has its bands last, with a warning", async () => {
    const cube = npy({ shape: [2, 2, 2], at: ([y, x, band]) => 100 * y + 10 * x + band });
    const { rows, warnings } = await read(cube, { labels: npy({ shape: [2, 2] }) });
    expect(rows[1]).toEqual([10, 11, 1]);
    expect(warnings).toEqual([expect.stringContaining("height × width × bands")]);
  });

  test.each([[[6]], [[6, 1]], [[1, 6]]])("a label vector may have the shape %j", async (shape) => {
    expect((await read(npy(matrix), { labels: npy(vector(...shape)) })).rows).toEqual(numbered);
    expect(await read(npz({ b: vector(...shape), a: matrix }))).toMatchObject({ rows: numbered, warnings: [] });
  });

  test("a matrix with one label a column is turned, but not for an array that only happens to fit", async () => {
    const turned: Written = { shape: [4, 6], at: ([j, r]) => 10 * r + j };
    expect(await read(npz({ X: turned, Y: vector(6) }))).toMatchObject({
      rows: numbered,
      warnings: [expect.stringMatching(/columns/)],
    });
    await expect(read(npz({ X: matrix, wavelengths: vector(4) }))).rejects.toMatchObject({ reason: "AMBIGUOUS_FILE" });
  });

  test("a lone matrix is a table with no header, and NaN is missing", async () => {
    const table = await read(npy({ shape: [2, 2], at: ([r, j]) => (r === j ? NaN : r) }));
    expect(table).toMatchObject({
      names: ["c1", "c2"],
      label: undefined,
      rows: [
        [null, 0],
        [1, null],
      ],
    });
    expect((await read(npy(vector(3)))).rows).toEqual([[0], [1], [2]]);
  });
});

describe("choosing arrays", () => {
  const split = npz({ X_train: matrix, y_train: vector(6), X_test: { shape: [3, 4] }, y_test: vector(3) });

  test("several candidates are listed, and the options settle them", async () => {
    await expect(read(split)).rejects.toMatchObject(
      problem("AMBIGUOUS_FILE", /"X_train" \(6 × 4\), "X_test"/, "options.variable"),
    );
    expect((await read(split, { variable: "X_train" })).rows).toEqual(numbered);
    expect((await read(split, { labelsVariable: "y_train" })).rows).toEqual(numbered);
    const two = npz({ X: matrix, a: { shape: [6] }, b: vector(6) });
    await expect(read(two)).rejects.toMatchObject(problem("AMBIGUOUS_FILE", /"a".*"b"/, "options.labelsVariable"));
    expect(await read(two, { label: "b" })).toMatchObject({
      rows: numbered,
      label: "b",
      names: ["c1", "c2", "c3", "c4", "b"],
    });
    expect(await read(two, { label: "c4" })).toMatchObject({ rows: X, label: undefined });
  });

  test("an array named like labels wins, and what is left out is reported", async () => {
    const table = await read(npz({ X: matrix, weights: { shape: [6] }, y: vector(6), version: { shape: [] } }));
    expect(table).toMatchObject({
      rows: numbered,
      warnings: [expect.stringMatching(/labels are "y".*holds "weights" \(6\), which/)],
    });
  });

  test("a label map alone is refused, by its name or its patches, unless `label` names a column", async () => {
    const patches: Written = { shape: [40, 30], at: ([y, x]) => Math.floor(y / 10) + Math.floor(x / 10) };
    const scattered: Written = { shape: [40, 30], at: ([y, x]) => (y * y + x) % 5 };
    for (const file of [npy(patches), npz({ scene_gt: scattered })]) {
      await expect(read(file)).rejects.toMatchObject(problem("AMBIGUOUS_FILE", /label map.*c30/, "options.label"));
      expect((await read(file, { label: "c30" })).rows).toHaveLength(40);
    }
    expect((await read(npy(scattered))).rows).toHaveLength(40);
  });

  test("a name that only resembles that of labels does not mislead", async () => {
    expect((await read(npz({ class_data: matrix, b: vector(6) }))).rows).toEqual(numbered);
    expect((await read(npz({ y: matrix }))).rows).toEqual(X);
    expect((await read(npz({ X: matrix, b: vector(6), class_names: vector(4) }))).rows).toEqual(numbered);
  });

  test.each([
    ["short labels", npy(matrix), { labels: npy(vector(5)) }, problem("UNUSABLE_DATA", /\(5\).*\(6 × 4\)/, "labels")],
    [
      "short labels beside it",
      npz({ X: matrix, y: vector(5) }),
      { variable: "X" },
      problem("UNUSABLE_DATA", /do not fit/, "options.labelsVariable"),
    ],
    [
      "a turned map",
      npy({ shape: [2, 3, 4] }),
      { labels: npy({ shape: [3, 2] }) },
      problem("UNUSABLE_DATA", /height × width/),
    ],
    ["a cube alone", npy({ shape: [2, 3, 4] }), {}, problem("UNUSABLE_DATA", /cube with no labels/, "labels")],
    ["four axes", npy({ shape: [2, 2, 2, 2] }), {}, problem("UNUSABLE_DATA", /three axes/)],
    ["no rows", npy({ shape: [0, 4] }), {}, problem("UNUSABLE_DATA", /empty/)],
    [
      "an unknown name",
      split,
      { variable: "x" },
      problem("INVALID_REQUEST", /no array "x".*"X_train"/, "options.variable"),
    ],
    ["one array twice", split, { variable: "X_test", labelsVariable: "X_test" }, problem("INVALID_REQUEST", /both/)],
    [
      "labels as text",
      npy(matrix),
      { labels: Buffer.from("a\nb\n") },
      problem("UNSUPPORTED_FORMAT", /labels is no/, "labels"),
    ],
    ["two arrays in one .npy", Buffer.concat([npy(matrix), npy(matrix)]), {}, problem("UNREADABLE_FILE", /savez/)],
  ])("refuses %s", (_, file, reading, wanted) => expect(read(file, reading)).rejects.toMatchObject(wanted));
});

describe("limits and damage", () => {
  test("limits name their variable, and hold exactly", async () => {
    const file = npz({ X: matrix, y: vector(6) });
    await expect(read(file, { limits: { columns: 4 } })).rejects.toMatchObject(
      problem("LIMIT_EXCEEDED", /BALLAST_MAX_COLUMNS/),
    );
    await expect(read(file, { limits: { unpackedBytes: 239 } })).rejects.toMatchObject(
      problem("LIMIT_EXCEEDED", /BALLAST_MAX_UNPACKED_BYTES/),
    );
    expect((await read(file, { limits: { columns: 5, unpackedBytes: 240 } })).rows).toEqual(numbered);
  });

  test("a small file that claims a vast array is refused from its header", async () => {
    await expect(read(npyHeader("<f8", [2 ** 40, 9]))).rejects.toMatchObject(problem("UNREADABLE_FILE", /cut short/));
    const starts: ["i4", number[]] = ["i4", Array.from({ length: 101 }, () => 0)];
    const sparse = matlab({ s: { shape: [2 ** 31 - 1, 100], flags: 5, parts: [["i4", []], starts, ["f8", []]] } });
    await expect(read(sparse)).rejects.toMatchObject(problem("LIMIT_EXCEEDED", /BALLAST_MAX_UNPACKED_BYTES/));
  });

  test("a changed value in an archive fails its checksum", async () => {
    const file = Buffer.from(zipSync({ "X.npy": npy(matrix) }, { level: 0 }));
    file[200] ^= 1;
    await expect(read(file)).rejects.toMatchObject(problem("UNREADABLE_FILE", /checksum/));
  });

  test.each(["cube-v2.npy", "text.npz", "scipy.mat", "v73.mat"])("%s is known and refused when cut short", (name) =>
    inWorkspace(async (db, workspace) => {
      const whole = readFileSync(fixture(name));
      for (const length of [60, 130, whole.length >> 1, whole.length - 1]) {
        await expect(readIn(db, workspace, whole.subarray(0, length)), `${length} bytes`).rejects.toMatchObject(
          problem("UNREADABLE_FILE", /cut short/),
        );
      }
    }),
  );

  test("other files are not taken for arrays", () =>
    inWorkspace(async (_, { folder }) => {
      const others = [
        "",
        "MATLAB,Python\n1,2\n",
        Buffer.alloc(600),
        zipSync({ "a.npy": npy(matrix), "b.csv": Buffer.from("a") }),
      ];
      for (const content of others) {
        writeFileSync(join(folder, "other.npy"), content);
        expect(await isArrayFile(join(folder, "other.npy"))).toBe(false);
      }
      expect(await isArrayFile(fixture("text.npz"))).toBe(true);
    }));
});
