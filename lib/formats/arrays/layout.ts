import { cellCount } from "./variable.ts";

/** Which axes of an array count its rows, slowest first. The axis that is left over, if any, counts its columns. */
export interface Layout {
  rowAxes: number[];
  /** What the caller should know about this reading. */
  note?: string;
  /** Whether other arrays may fit like this by chance, as a list of wavelengths fits a matrix's columns. */
  weak?: boolean;
}

export function isVector(shape: number[]): boolean {
  return shape.filter((length) => length !== 1).length <= 1;
}

export function columnCount(shape: number[], { rowAxes }: Layout): number {
  return cellCount(shape.filter((_, axis) => !rowAxes.includes(axis)));
}

/** How an array of features is read so that each of the labels has a row; undefined if the shapes do not fit. */
export function layoutFor(features: number[], labels: number[]): Layout | undefined {
  if (features.length === 3) return cubeLayout(features, labels);
  if (features.length === 0 || features.length > 3) return undefined;
  if (!isVector(labels)) {
    const note = "The features have the shape of the label map, and are read as an image with one band.";
    return String(features) === String(labels) ? { rowAxes: [0, 1], note, weak: true } : undefined;
  }
  if (features[0] === cellCount(labels)) return { rowAxes: [0] };
  const note = "There is a label for each column of the matrix, so its columns are read as rows.";
  return features[1] === cellCount(labels) ? { rowAxes: [1], note, weak: true } : undefined;
}

function cubeLayout(cube: number[], labels: number[]): Layout | undefined {
  const map = labels.length === 3 && labels[2] === 1 ? labels.slice(0, 2) : labels;
  const readings = [
    { rowAxes: [0, 1], order: "height × width × bands" },
    { rowAxes: [1, 2], order: "bands × height × width" },
    { rowAxes: [0, 2], order: "height × bands × width" },
  ].filter(({ rowAxes }) => String(rowAxes.map((axis) => cube[axis])) === String(map));
  if (readings.length === 0) return undefined;
  const [{ rowAxes, order }] = readings;
  if (readings.length > 1) {
    return { rowAxes, note: `The label map fits the cube in more than one way. The cube is read as ${order}.` };
  }
  return { rowAxes, note: rowAxes[1] === 1 ? undefined : `To fit the label map, the cube is read as ${order}.` };
}

/** The layout in which labels come out one a row, in the order of the features' rows. */
export function labelLayout(shape: number[]): Layout {
  return { rowAxes: isVector(shape) ? [Math.max(0, shape.indexOf(cellCount(shape)))] : [0, 1] };
}
