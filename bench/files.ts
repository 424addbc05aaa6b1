import { stat } from "node:fs/promises";
import type { DatasetResource } from "../lib/spec/dataset.ts";
import { bestOf, type Case, curl, deleteAll, repetition, timed, withColdDataset } from "./case.ts";

function uploadCase(rows: number, columns: number): Case {
  return {
    group: "files",
    work: `upload to succeeded: CSV, ${rows.toLocaleString("en")} × ${columns}`,
    input: { maker: "numeric_csv", rows, columns },
    async measure({ client, url, python, file, output }) {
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
  downloadCase("csv"),
  downloadCase("parquet"),
];
