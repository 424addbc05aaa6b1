import { stat } from "node:fs/promises";
import { dirname } from "node:path";
import { sqlText, withDuckDb } from "../lib/formats/duckdb.ts";
import type { DatasetResource } from "../lib/spec/dataset.ts";
import { bestOf, type Case, curl, deleteAll, repetition, timed, withColdDataset } from "./case.ts";

/** Turns a Parquet file of 20 features into a CSV file of doubles in full, counts, gaps, categories and times. */
async function writeMixedCsv(parquet: string): Promise<string> {
  const columns = [
    "DATE '2020-01-01' + (hash(x0) % 1500)::INTEGER AS day",
    "TIMESTAMP '2020-01-01' + to_seconds((hash(x1) % 100000000)::BIGINT) AS time",
    "['web', 'shop', 'phone'][1 + (hash(x2) % 3)::INTEGER] AS channel",
    "'Shop ' || hash(x3) % 2000 || ', High Street' AS merchant",
    ...[4, 5, 6, 7].map((j) => `hash(x${j}) % 1000 AS x${j}`),
    ...[8, 9, 10, 11].map((j) => `CASE WHEN hash(x${j}) % 10 > 0 THEN round(x${j}::DOUBLE, 2) END AS x${j}`),
    ...[12, 13, 14, 15, 16, 17, 18, 19].map((j) => `x${j}::DOUBLE AS x${j}`),
  ];
  const path = `${parquet}.csv`;
  const query = `SELECT ${columns.join(", ")}, label FROM read_parquet(${sqlText(parquet)})`;
  const workspace = { folder: dirname(parquet), threads: 1, memoryBytes: 2 ** 31 };
  await withDuckDb(workspace, (db) => db.run(`COPY (${query}) TO ${sqlText(path)}`));
  return path;
}

function uploadCase(rows: number, columns: number, isMixed = false): Case {
  return {
    group: "files",
    work: `upload to succeeded: ${isMixed ? "CSV of mixed types" : "CSV"}, ${rows.toLocaleString("en")} × ${columns}`,
    input: isMixed ? { maker: "clusters", rows, columns: columns - 1 } : { maker: "numeric_csv", rows, columns },
    async measure({ client, url, python, file: input, output }) {
      const file = isMixed ? await writeMixedCsv(input) : input;
      const seconds = await bestOf(async () => {
        const [seconds, dataset] = await timed(async () => {
          const { id } = JSON.parse(await curl("--form", `file=@${file}`, `${url}/datasets`)) as DatasetResource;
          return client.get<DatasetResource>(`/datasets/${id}?wait=250`);
        });
        if (dataset.rows !== rows) throw new Error(`The upload gave ${JSON.stringify(dataset.error ?? dataset.rows)}`);
        await deleteAll(client);
        return seconds;
      });
      const peer = await python<{ seconds: number; engine: string }>("files.csv_to_parquet", {
        path: file,
        output,
        ...repetition,
      });
      const note = `${((await stat(file)).size / 2 ** 20).toFixed(0)} MiB; ${peer.engine} engine`;
      return { seconds, peer: { name: "pandas", seconds: peer.seconds }, note };
    },
  };
}

function downloadCase(format: string): Case {
  return {
    group: "files",
    work: `download as ${format}: 360,000 × 30 after smote`,
    input: { maker: "clusters", rows: 200_000, columns: 30 },
    async measure(bench) {
      const { client, url, python, output } = bench;
      const seconds = await bestOf(() =>
        withColdDataset(bench, async (dataset) => {
          const { id } = await client.create("resamples", { dataset, steps: [{ kind: "smote" }] });
          const download = (as: string): Promise<string> =>
            curl("--output", `${output}.${as}`, `${url}/resamples/${id}/rows?format=${as}`);
          const [seconds] = await timed(() => download(format));
          await download("parquet");
          return seconds;
        }),
      );
      const peer = await python<{ seconds: number }>("files.write", {
        path: `${output}.parquet`,
        output,
        format,
        ...repetition,
      });
      return { seconds, peer: { name: "pandas", seconds: peer.seconds }, note: "" };
    },
  };
}

export const fileCases: Case[] = [
  uploadCase(1_000_000, 50),
  uploadCase(10_000, 50),
  uploadCase(1_000_000, 21, true),
  downloadCase("csv"),
  downloadCase("parquet"),
];
