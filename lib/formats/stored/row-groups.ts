import { closeSync, openSync, writeFileSync, writevSync } from "node:fs";
import { ByteWriter, ParquetWriter, type SchemaElement } from "hyparquet-writer";
import { type Chunk, encodeChunk, lengthOf, type StoredType, storedTypes } from "./pages.ts";

/** A Parquet file to which any thread can add row groups, in any order. */
export interface GroupFile {
  path: string;
  sizeBytes: BigInt64Array;
}

/** What the footer says of a row group. */
export interface RowGroup {
  rows: number;
  offset: number;
  chunks: { sizeBytes: number; dictionaryBytes: number; nulls: number }[];
}

const MAGIC = "PAR1";
/** Each row group adds to the footer for every column, so groups stay long even in a very wide table. */
export const FEWEST_GROUP_ROWS = 1024;
const MOST_GROUP_ROWS = 122_880;

/** How many rows to gather for a group of about so many cells. */
export function groupRows(cells: number, columns: number): number {
  return Math.min(MOST_GROUP_ROWS, Math.max(FEWEST_GROUP_ROWS, Math.ceil(cells / columns)));
}

export function createGroupFile(path: string): GroupFile {
  writeFileSync(path, MAGIC);
  return { path, sizeBytes: new BigInt64Array(new SharedArrayBuffer(8)).fill(BigInt(MAGIC.length)) };
}

function append({ path, sizeBytes }: GroupFile, parts: Uint8Array[]): number {
  const length = lengthOf(parts);
  const offset = Number(Atomics.add(sizeBytes, 0, BigInt(length)));
  const file = openSync(path, "r+");
  try {
    if (writevSync(file, parts, offset) < length) throw new Error("No space left for a Parquet file.");
  } finally {
    closeSync(file);
  }
  return offset;
}

export function writeGroup(file: GroupFile, chunks: Chunk[]): RowGroup {
  const pages = chunks.map(encodeChunk);
  const parts = pages.flatMap((page) => page.parts);
  return {
    rows: chunks[0].values.length,
    offset: append(file, parts),
    chunks: pages.map(({ parts, dictionaryBytes, nulls }) => ({ sizeBytes: lengthOf(parts), dictionaryBytes, nulls })),
  };
}

/** Writes the footer, which puts the groups in the given order. */
export function finishGroupFile(file: GroupFile, names: string[], types: StoredType[], groups: RowGroup[]): void {
  const elements = names.map(
    (name, j): SchemaElement => ({ name, repetition_type: "OPTIONAL", ...storedTypes[types[j]] }),
  );
  const writer = new ByteWriter();
  const footer = new ParquetWriter({ writer, schema: [{ name: "dataset", num_children: names.length }, ...elements] });
  for (const { rows, offset, chunks } of groups) {
    let end = offset;
    const columns = chunks.map(({ sizeBytes, dictionaryBytes }, j): (typeof footer.row_groups)[0]["columns"][0] => {
      const start = BigInt(end);
      end += sizeBytes;
      return {
        file_offset: start,
        meta_data: {
          type: elements[j].type!,
          encodings: dictionaryBytes > 0 ? ["PLAIN", "RLE", "RLE_DICTIONARY"] : ["PLAIN", "RLE"],
          path_in_schema: [names[j]],
          codec: "UNCOMPRESSED",
          num_values: BigInt(rows),
          total_uncompressed_size: BigInt(sizeBytes),
          total_compressed_size: BigInt(sizeBytes),
          data_page_offset: start + BigInt(dictionaryBytes),
          dictionary_page_offset: dictionaryBytes > 0 ? start : undefined,
        },
      };
    });
    footer.row_groups.push({ columns, num_rows: BigInt(rows), total_byte_size: BigInt(end - offset) });
    footer.num_rows += BigInt(rows);
  }
  void footer.finish();
  append(file, [writer.getBytes().subarray(MAGIC.length)]);
}
