import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Problem } from "#lib/problem";
import { inWorkspace } from "../stored/support.ts";
import { fixture, problem, type Reading, read, readIn } from "./support.ts";
import { type MatlabArray, matlab, matlabText, npy, type Storage, storages } from "./writers.ts";

const runs = Number(process.env.FUZZ_RUNS ?? 300);
const styles = fc.record({ littleEndian: fc.boolean(), compress: fc.boolean(), small: fc.boolean() });

test("a matrix reads back in any byte order, storage type, compression and element form", () =>
  inWorkspace(async (db, workspace) => {
    const side = fc.integer({ min: 1, max: 5 });
    const storage = fc.constantFrom(...(Object.keys(storages) as Storage[]));
    const values = fc.array(fc.integer({ min: -128, max: 127 }), { minLength: 25, maxLength: 25 });
    const name = fc.stringMatching(/^[a-z]\w{0,20}$/);
    await fc.assert(
      fc.asyncProperty(
        side,
        side,
        storage,
        values,
        name,
        styles,
        async (height, width, storage, values, name, style) => {
          const at = ([r, j]: number[]) => values[r * 5 + j] + (storage.startsWith("u") ? 128 : 0);
          const file = matlab({ _before: matlabText("a"), [name]: { shape: [height, width], at, storage } }, style);
          const wanted = Array.from({ length: height }, (_, r) => Array.from({ length: width }, (_, j) => at([r, j])));
          expect((await readIn(db, workspace, file, { variable: name })).rows).toEqual(wanted);
        },
      ),
      { seed: 1, numRuns: 200 },
    );
  }));

/** [[0, 5], [7, 0], [0, 9]] */
const sparse: MatlabArray = {
  shape: [3, 2],
  flags: 5,
  parts: [
    ["i4", [1, 0, 2]],
    ["i4", [0, 1, 3]],
    ["f8", [7, 5, 9]],
  ],
};
const cells: MatlabArray = {
  shape: [3, 1],
  cells: [matlabText("yes"), { shape: [1, 1], at: () => 2 }, { shape: [0, 0] }],
};

test("a sparse matrix is made dense a few rows at a time, and cells are text or missing", async () => {
  const file = matlab({ X: sparse, y: cells }, { littleEndian: false });
  expect((await read(file)).rows).toEqual([
    [0, 5, "yes"],
    [7, 0, "2"],
    [0, 9, null],
  ]);
  const tall = matlab({ X: { ...sparse, shape: [100, 2], parts: sparse.parts!.with(0, ["i4", [61, 0, 99]]) } });
  const { rows } = await read(tall, { memoryBytes: 2000 });
  expect(rows).toEqual(Array.from({ length: 100 }, (_, r) => [r === 61 ? 7 : 0, { 0: 5, 99: 9 }[r] ?? 0]));
});

test("refuses nested cells, objects as labels, and entries outside a sparse matrix", async () => {
  const nested = { shape: [3, 1], cells: [cells, cells, cells] };
  await expect(read(matlab({ X: sparse, y: nested }))).rejects.toMatchObject(
    problem("UNUSABLE_DATA", /cell array "y"/),
  );
  const object = { shape: [1, 1], flags: 3 };
  await expect(read(matlab({ X: sparse, y: object }))).rejects.toMatchObject(problem("UNUSABLE_DATA", /cellstr/));
  await expect(read(matlab({ X: { ...sparse, shape: [2, 2] } }))).rejects.toMatchObject(
    problem("UNREADABLE_FILE", /outside/),
  );
});

const cube = { cube: { shape: [2, 3, 4], storage: "i2" }, gt: { shape: [2, 3], storage: "u1" } } satisfies Record<
  string,
  MatlabArray
>;
const chars: MatlabArray = { shape: [3, 2], flags: 4, storage: "u2", at: () => 65 };
const seeds: [string, Buffer[], Reading?][] = [
  [
    "MATLAB 5",
    [true, false].flatMap((littleEndian) =>
      [cube, { X: sparse, y: cells }, { X: sparse, y: chars }].map((arrays) => matlab(arrays, { littleEndian })),
    ),
  ],
  ["compressed MATLAB 5", [matlab(cube, { compress: true }), matlab({ X: sparse, y: cells }, { compress: true })]],
  [".npy", [npy({ shape: [3, 2] }), npy({ shape: [], storage: "u1" })]],
  [".npz", [readFileSync(fixture("text.npz"))], { variable: "X", labelsVariable: "unicode" }],
];

test.each(seeds)("any damage to a %s file ends in a table or a Problem", (_, files, reading) =>
  inWorkspace(async (db, workspace) => {
    const byte = fc.oneof(fc.nat(20), fc.nat(255), fc.constantFrom(0, 0x30, 0x7f, 0x80, 0xff));
    const edits = fc.array(fc.tuple(fc.noBias(fc.nat()), byte), { minLength: 1, maxLength: 4 });
    const outcomes = new Set<string>();
    const check = async (file: Buffer, changes: [number, number][], cut: number | null) => {
      const copy = Buffer.from(file);
      // The first 124 bytes of a MATLAB file are free text.
      const first = file.toString("latin1", 0, 6) === "MATLAB" ? 124 : 0;
      for (const [place, value] of changes) copy[first + (place % (copy.length - first))] = value;
      const damaged = cut !== null && cut % 5 === 0 ? copy.subarray(0, cut % copy.length) : copy;
      try {
        await readIn(db, workspace, damaged, { ...reading, limits: { unpackedBytes: 2 ** 16 } });
        outcomes.add("table");
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        outcomes.add(error.reason);
      }
    };
    await fc.assert(fc.asyncProperty(fc.constantFrom(...files), edits, fc.option(fc.nat()), check), {
      seed: 1,
      numRuns: runs,
    });
    expect(outcomes).toContain("UNREADABLE_FILE");
    expect(outcomes.size).toBeGreaterThan(1);
  }),
);
