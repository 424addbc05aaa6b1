import { Presets, SingleBar } from "cli-progress";
import type { ExperimentResource } from "../lib/spec/experiment.ts";

/** A Markdown table, padded so that it also reads well in a terminal. */
export function formatTable(header: string[], rows: string[][]): string {
  const widths = header.map((title, j) => Math.max(title.length, ...rows.map((row) => row[j].length)));
  const line = (cells: string[]): string => `| ${cells.map((cell, j) => cell.padEnd(widths[j])).join(" | ")} |`;
  return [header, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}

/** Shows an experiment's progress on stderr while `work` runs. */
export async function withProgressBar<T>(
  work: (onProgress: (experiment: ExperimentResource) => void) => Promise<T>,
): Promise<T> {
  const options = {
    format: "{bar} {value}/{total} trials, {duration_formatted}",
    noTTYOutput: true,
    notTTYSchedule: 5000,
  };
  const bar = new SingleBar(options, Presets.shades_classic);
  try {
    return await work(({ progress }) =>
      bar.isActive ? bar.update(progress.done) : bar.start(progress.total, progress.done),
    );
  } finally {
    bar.stop();
  }
}
