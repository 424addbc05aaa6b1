import { expect, test } from "vitest";
import { appendColumns } from "#lib/formats/stored/append";
import { sharedDoubles } from "#lib/ml/arrays";
import { inWorkspace, query } from "./support.ts";

test("keeps each array's type and extreme values, and turns NaN into null", () =>
  inWorkspace(async (db) => {
    const columns = [
      Int8Array.of(-128, 127),
      Uint8Array.of(0, 255),
      Int16Array.of(-32_768, 1),
      Uint16Array.of(65_535, 1),
      Int32Array.of(-(2 ** 31), 1),
      Uint32Array.of(2 ** 32 - 1, 1),
      BigInt64Array.of(-(2n ** 63n), 1n),
      BigUint64Array.of(2n ** 64n - 1n, 1n),
      Float32Array.of(NaN, 0.5),
      Float64Array.of(0.1, NaN),
      [null, "a text longer than twelve bytes"],
    ];
    await appendColumns(db, "t", [columns]);
    const cell = (value: unknown) => (Number.isNaN(value) ? null : value);
    expect(await query(db, "FROM t")).toEqual([0, 1].map((row) => columns.map((column) => cell(column[row]))));
  }));

test("appends long batches in order, from shared memory too, and a null does not leak into the next chunk", () =>
  inWorkspace(async (db) => {
    const values = sharedDoubles(7001);
    values.forEach((_, i) => (values[i] = i === 5 || i === 4100 ? NaN : i));
    await appendColumns(db, "t", [[values.subarray(1, 5000)], [values.subarray(0, 0)], [values.subarray(5000)]]);
    expect((await query(db, "FROM t")).map(([value]) => value ?? NaN)).toEqual(Array.from(values.subarray(1)));
  }));

test("refuses a batch of other types or lengths", () =>
  inWorkspace(async (db) => {
    await expect(appendColumns(db, "a", [[Int8Array.of(1)], [Float64Array.of(1)]])).rejects.toThrow("does not fit");
    await expect(appendColumns(db, "b", [[Int8Array.of(1, 2), Int8Array.of(1)]])).rejects.toThrow("does not fit");
  }));
