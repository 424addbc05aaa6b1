import { sum } from "../lib/ml/arrays.ts";
import type { StepSpec } from "../lib/spec/methods.ts";
import type { ResampleResource } from "../lib/spec/resample.ts";
import { type Bench, bestOf, type Case, curl, type Input, repetition, timed, withColdDataset } from "./case.ts";
import { withPeakMemory } from "./memory.ts";

const rowsAfter = ({ after }: ResampleResource): number => sum(after!.map(({ count }) => count));
const cleaner = (kind: string, classes = "exceptSmallest"): StepSpec => ({ kind, classes, onEmptyClass: "allow" });

function resample({ client }: Bench, dataset: string, steps: StepSpec[]): Promise<[number, ResampleResource]> {
  return timed(() => client.create<ResampleResource>("resamples", { dataset, steps }));
}

interface Options {
  /** The step is deterministic, so the rows that it keeps are compared with the peer's. */
  exact?: boolean;
  /** The peer gets categorical columns one-hot encoded, since its cleaners take nothing else. */
  oneHot?: boolean;
}

function samplerCase(
  group: string,
  work: string,
  input: Input,
  steps: StepSpec[],
  { exact, oneHot }: Options = {},
): Case {
  return {
    group,
    work,
    input,
    async measure(bench) {
      let rows = 0;
      const seconds = await bestOf(() =>
        withColdDataset(bench, async (dataset) => {
          const [seconds, result] = await resample(bench, dataset, steps);
          rows = rowsAfter(result);
          if (exact) await curl("--output", bench.output, `${bench.url}/resamples/${result.id}/rows?format=parquet`);
          return seconds;
        }),
      );
      const peer = await bench.python<{ seconds: number; rows: number; differing?: number }>("samplers.resample", {
        path: bench.file,
        steps,
        one_hot: oneHot ?? false,
        kept_by_ballast: exact ? bench.output : null,
        ...repetition,
      });
      const note = exact ? `${rows} rows, ${peer.differing} differ` : `${rows} rows; peer ${peer.rows}`;
      return { seconds, peer: { name: "imbalanced-learn", seconds: peer.seconds }, note };
    },
  };
}

const smoteThen = (kind: string): StepSpec[] => [{ kind: "smote" }, cleaner(kind, "all")];

const hybridInputs: [string, Input][] = [
  ["Indian Pines, 14,717 × 200", { maker: "indian_pines", data: true }],
  ["covtype, 286,048 × 10", { maker: "covtype", data: true }],
  ["KDD Cup 99, a sample of 80,000 × 41", { maker: "kdd_cup", data: true, rows: 80_000 }],
  ["Gaussian noise, 25,000 × 100", { maker: "noise", rows: 25_000, columns: 100 }],
];

const hybrids = hybridInputs.flatMap(([name, input]) =>
  ["enn", "tomek"].map((kind) =>
    samplerCase("hybrids", `smote+${kind}: ${name}`, input, smoteThen(kind), { oneHot: true }),
  ),
);

function single(
  step: StepSpec,
  rows: number,
  columns: number,
  options: Options & { name?: string; categorical?: number } = {},
): Case {
  const input = { maker: "clusters", rows, columns, categorical: options.categorical ?? 0 };
  return samplerCase(
    "samplers",
    `${options.name ?? step.kind}: ${rows.toLocaleString("en")} × ${columns}`,
    input,
    [step],
    options,
  );
}

const exact = { exact: true };
const singles = [
  single({ kind: "ros" }, 5_000_000, 30),
  single({ kind: "rus" }, 20_000_000, 10),
  single({ kind: "ros", shrinkage: 1 }, 2_000_000, 30, { name: "smoothed ros" }),
  single({ kind: "smote" }, 400_000, 30),
  single({ kind: "smote" }, 200_000, 12, { name: "smote, 4 categorical columns", categorical: 4 }),
  single({ kind: "smote" }, 40_000, 12, { name: "smote, all columns categorical", categorical: 12 }),
  single({ kind: "adasyn" }, 120_000, 30),
  single({ kind: "borderlineSmote" }, 120_000, 30),
  single({ kind: "svmSmote" }, 20_000, 30),
  single({ kind: "kmeansSmote", minClassShare: 0.05 }, 400_000, 30),
  ...[1, 3].map((version) =>
    single({ kind: "nearMiss", version }, 120_000, 30, { name: `nearMiss ${version}`, ...exact }),
  ),
  single({ kind: "nearMiss", version: 2 }, 20_000, 30, { name: "nearMiss 2", ...exact }),
  single({ kind: "clusterCentroids" }, 20_000, 30),
  ...["enn", "tomek", "ncr"].map((kind) => single(cleaner(kind), 40_000, 30, exact)),
  ...["repeatedEnn", "allKnn"].map((kind) => single(cleaner(kind), 20_000, 30, exact)),
  single(cleaner("oss"), 40_000, 30),
  single(cleaner("condensedNn"), 4000, 30),
];

function scaleCase(work: string, input: Input): Case {
  return {
    group: "scale",
    work: `smote+enn: ${work}`,
    input,
    measure: (bench) =>
      withColdDataset(bench, async (dataset) => {
        const [peakBytes, [seconds, result]] = await withPeakMemory(() => resample(bench, dataset, smoteThen("enn")));
        return { seconds, note: `${rowsAfter(result)} rows; peak ${(peakBytes / 2 ** 30).toFixed(2)} GiB` };
      }),
  };
}

export const samplerCases: Case[] = [
  ...hybrids,
  ...singles,
  scaleCase("KDD Cup 99, all 494,021 × 41", { maker: "kdd_cup", data: true }),
  scaleCase("generated Pavia, 54,854 × 102", { maker: "generated_pavia", data: true, share: 0.07 }),
  scaleCase("generated Pavia, 548,548 × 102", { maker: "generated_pavia", data: true, share: 0.7 }),
];
