import { statfs } from "node:fs/promises";
import { tmpdir } from "node:os";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { checkRoom } from "#lib/formats/room";
import { lines, load, refusal, workbookOf, zipOf } from "./support.ts";

const csv = lines("x,z,y", "1,2,a", "3,4,b", "5,6,c");
const tables = {
  CSV: csv,
  Parquet: { query: "SELECT 1 AS x, 2 AS z, unnest(['a', 'b', 'c']) AS y" },
  JSON: JSON.stringify(["a", "b", "c"].map((y) => ({ x: 1, z: 2, y }))),
  ARFF: lines("@relation r", "@attribute x real", "@attribute z real", "@attribute y {a,b,c}", "@data", csv.slice(6)),
  LIBSVM: lines("1 2:1", "2 1:1", "3 1:1"),
  xlsx: workbookOf({ Data: [["x", "z", "y"], ...["a", "b", "c"].map((y) => [1, 2, y])] }),
};

describe("limits", () => {
  test.each(Object.keys(tables))(
    "%s is read at the limits on columns and classes, and refused past them",
    async (format) => {
      expect((await load(tables[format], {}, { limits: { columns: 3, classes: 3 } })).rows).toBe(3);
      expect(await refusal(tables[format], {}, { limits: { columns: 2 } })).toMatch(/^LIMIT_EXCEEDED .*_MAX_COLUMNS/);
      expect(await refusal(tables[format], {}, { limits: { classes: 2 } })).toMatch(/^LIMIT_EXCEEDED .*_MAX_CLASSES/);
    },
  );

  test("a line of a million fields is refused", async () => {
    expect(await refusal(`${"1,".repeat(1e6)}1\n`.repeat(2))).toMatch(/BALLAST_MAX_COLUMNS/);
  });

  test("what unpacks past the limit is refused", async () => {
    for (const packed of [gzipSync(csv), zipOf({ "a.csv": csv }), tables.xlsx]) {
      const limits = { unpackedBytes: csv.length - 1 };
      expect(await refusal(packed, {}, { limits })).toMatch(/^LIMIT_EXCEEDED .*BALLAST_MAX_UNPACKED_BYTES/);
    }
  });

  test("a bomb is refused by its start, or by how far its layers expand, under the default limits", async () => {
    // gzip files in a row are one gzip file.
    const bomb = (text: string) => Buffer.concat(Array(2048).fill(gzipSync(Buffer.alloc(2 ** 24, text))));
    expect(await refusal(bomb("\0"))).toMatch(/^UNREADABLE_FILE .*NUL/);
    expect(await refusal(gzipSync(gzipSync(bomb("1,a\n"))))).toMatch(/^LIMIT_EXCEEDED .*only once/);
  }, 60_000);

  test("what would take over half of the free disk space is refused", async () => {
    const { bavail, bsize } = await statfs(tmpdir());
    await checkRoom(tmpdir(), 0.25 * bavail * bsize);
    await expect(checkRoom(tmpdir(), 0.75 * bavail * bsize)).rejects.toThrow(/free disk space/);
  });

  test("a table that shrinks a thousand times is read", async () => {
    const packed = gzipSync(`x,y\n${"0,a\n".repeat(2 ** 22)}`);
    expect([packed.length < 2 ** 24 / 1000, (await load(packed, {}, { cells: false })).rows]).toEqual([true, 2 ** 22]);
  });

  test("archives and JSON that nest past the limit are refused", async () => {
    const limits = { nesting: 2 };
    expect((await load(gzipSync(gzipSync(csv)), {}, { limits })).rows).toBe(3);
    expect(await refusal(gzipSync(gzipSync(gzipSync(csv))), {}, { limits })).toMatch(/BALLAST_MAX_NESTING/);
    expect(await refusal(`{"a":${"[".repeat(1e6)}`)).toMatch(/BALLAST_MAX_NESTING/);
  });

  test("25,000 columns are read", async () => {
    const row = (i: number) => `${Array.from({ length: 25_000 }, (_, j) => (i * j) % 7).join()},${"ab"[i % 2]}`;
    const { columns, counts } = await load(lines(row(1), row(2), row(3)), {}, { cells: false });
    expect([columns.length, counts]).toEqual([25_001, { a: 1, b: 2 }]);
  });
});

describe("archives", () => {
  test("folders, notes and a Mac's extras are passed over, and an entry's path is only a name", async () => {
    const files = { "d/": "", "__MACOSX/d/._t.csv": "x", "d/.DS_Store": "x", "README.txt": "x", "../../t.csv": csv };
    expect(await load(zipOf(files))).toMatchObject({ rows: 3, reading: { entry: "../../t.csv" } });
  });

  test("several tables need `entry`", async () => {
    const zip = zipOf({ "d/train.csv": csv, "d/test.csv": lines("x,y", "1,a") });
    expect(await refusal(zip)).toMatch(/^AMBIGUOUS_FILE options.entry .*"d\/train.csv", "d\/test.csv"/);
    expect((await load(zip, { entry: "test.csv" })).rows).toBe(1);
  });

  test.each([
    ["a gzip file cut short", gzipSync(csv).subarray(0, -6), /^UNREADABLE_FILE .*cut short/],
    ["a zip archive cut short", zipOf({ "a.csv": csv }).subarray(0, -9), /^UNREADABLE_FILE .*cut short/],
    ["a zip archive with a changed byte", changedByte(), /^UNREADABLE_FILE .*damaged/],
    ["an empty archive", zipOf({}), /holds no table/],
    ["an empty file", "", /is empty/],
    ["an .xls workbook", Buffer.from("d0cf11e0a1b11ae1", "hex"), /^UNSUPPORTED_FORMAT .*\.xlsx/],
  ])("%s is refused", async (_, content, message) => {
    expect(await refusal(content)).toMatch(message);
  });

  test("a table takes no second file", async () => {
    expect(await refusal(csv, {}, { labels: "a\nb\nc\n" })).toMatch(/^INVALID_REQUEST labels/);
  });
});

/** The entry keeps its length, so only its checksum tells. */
function changedByte() {
  const zip = Buffer.from(zipSync({ "a.csv": Buffer.from(csv) }, { level: 0 }));
  zip.write("9", zip.indexOf("3,4,b"));
  return zip;
}
