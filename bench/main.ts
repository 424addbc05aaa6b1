// Times Ballast, through HTTP, beside its peers. Arguments select cases by group or by words of their titles.
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { withTemporaryBallast } from "../cli/temporary.ts";
import { formatTable } from "../cli/terminal.ts";
import type { Case, Measurement } from "./case.ts";
import { fileCases } from "./files.ts";
import { networkCases } from "./networks.ts";
import { findPython } from "./python.ts";
import { samplerCases } from "./samplers.ts";

const filters = process.argv.slice(2);
const cases = [...samplerCases, ...networkCases, ...fileCases].filter(
  ({ group, work }) => filters.length === 0 || filters.some((filter) => group === filter || work.includes(filter)),
);
const dataDir = process.env.BALLAST_DATA_DIR;
const python = findPython();

function cells({ work }: Case, { seconds, peer, note }: Measurement): string[] {
  const time = (value: number): string => `${value >= 100 ? value.toFixed(0) : value.toPrecision(3)} s`;
  return [
    work,
    time(seconds),
    peer ? `${time(peer.seconds)}, ${peer.name}` : "",
    peer ? `${(peer.seconds / seconds).toFixed(1)}×` : "",
    note,
  ];
}

console.log(
  `${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}; ${await python<string>("timing.versions")}\n`,
);
const rows: string[][] = [];
await withTemporaryBallast(async (client, folder, url) => {
  const bench = { client, url, python, file: join(folder, "input"), output: join(folder, "output") };
  let written = "";
  for (const item of cases) {
    const { maker, data, ...args } = item.input;
    if (data && !dataDir) {
      console.log(`Skipped, since BALLAST_DATA_DIR is not set: ${item.work}`);
      continue;
    }
    if (written !== JSON.stringify(item.input))
      await python(`inputs.${maker}`, { ...args, path: bench.file, data: data && dataDir });
    written = JSON.stringify(item.input);
    rows.push(cells(item, await item.measure(bench)));
    console.error(rows.at(-1)!.join(" | "));
  }
});
console.log(`\n${formatTable(["Work", "Ballast", "Peer", "Ratio", "Notes"], rows)}`);
