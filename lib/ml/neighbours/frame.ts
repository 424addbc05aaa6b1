import { type Rows, rowReader } from "../table/rows.ts";
import type { Metric } from "./distance.ts";
import type { Desk } from "./workspace.ts";

const CENTRE_SAMPLE = 15;
const MOST_AXIS_SAMPLE = 1024;
const AXIS_STEPS = 3;
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** Positions spread over the list, in step with no period that the rows may have. */
function sampleOf(positions: Int32Array, count: number): number[] {
  return Array.from({ length: count }, (_, i) => positions[Math.floor(((i * GOLDEN) % 1) * positions.length)]);
}

/** Reads a row into the kernel's scratch space and fills its gaps. Returns its hash. */
export function rowLoader(desk: Desk, rows: Rows, address: number): (position: number) => number {
  const read = rowReader(rows);
  const row = desk.doubles(address, rows.encoding.length);
  const { kernel } = desk;
  return (position) => {
    read(position, row);
    return kernel.fillRow(address);
  };
}

/** Chooses the centre and the axes, from a sample. The choice decides how fast a search is, never what it finds. */
export function fitFrame(desk: Desk, rows: Rows, metric: Metric, among: Int32Array): void {
  const { shared, sizes, indicators, levelStarts } = desk.layout;
  const { numericWidth } = sizes;
  desk.doubles(shared.fills, numericWidth).fill(0).set(metric.fills);
  desk.doubles(shared.factors, numericWidth).fill(0).set(metric.factors);
  desk.ints(shared.levelStarts, levelStarts.length).set(levelStarts);
  desk.ints(shared.categoricals, 2 * indicators.length).set(metric.categorical.flatMap((j, i) => [j, indicators[i]]));
  const keepMasks = desk.ints(shared.keepMasks, 2 * numericWidth).fill(0);
  const keep = (j: number): void => void keepMasks.fill(-1, 2 * j, 2 * j + 2);
  metric.factors.forEach((factor, j) => factor > 0 && keep(j));
  metric.categorical.forEach(keep);

  const load = rowLoader(desk, rows, desk.own.row);
  fitCentre(desk, load, sampleOf(among, CENTRE_SAMPLE));
  if (sizes.axisCount > 0) fitAxes(desk, load, sampleOf(among, Math.min(among.length >> 3, MOST_AXIS_SAMPLE)));
}

/** Medians, because float32 is finest near the centre and that should be where most rows are. */
function fitCentre(desk: Desk, load: (position: number) => number, sample: number[]): void {
  const { numericWidth } = desk.layout.sizes;
  const row = desk.doubles(desk.own.row, numericWidth);
  const columns = new Float64Array(numericWidth * sample.length);
  sample.forEach((position, i) => {
    load(position);
    for (let j = 0; j < numericWidth; j++) columns[j * sample.length + i] = row[j];
  });
  const centres = desk.doubles(desk.layout.shared.centres, numericWidth);
  for (let j = 0; j < numericWidth; j++) {
    centres[j] = columns.subarray(j * sample.length, (j + 1) * sample.length).sort()[sample.length >> 1];
  }
}

/** Approximate principal axes, by orthogonal iteration (Golub and Van Loan, Matrix Computations). */
function fitAxes(desk: Desk, load: (position: number) => number, sample: number[]): void {
  const { kernel, layout } = desk;
  const cells = layout.sizes.embeddedWidth * layout.sizes.axisCount;
  const axes = desk.doubles(layout.shared.axes, cells);
  for (let i = 0; i < cells; i++) axes[i] = ((i * i * GOLDEN) % 1) - 0.5;
  desk.doubles(layout.shared.nextAxes, cells).fill(0);
  for (let step = 0; step < AXIS_STEPS; step++) {
    const seen = new Set<number>();
    for (const position of sample) {
      const hash = load(position);
      const squaredLength = kernel.embed();
      if (squaredLength > 1e-200 && !seen.has(hash)) kernel.addToNextAxes(squaredLength);
      seen.add(hash);
    }
    kernel.adoptNextAxes();
  }
}
