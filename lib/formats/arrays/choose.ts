import { Problem } from "../../problem.ts";
import { isVector, type Layout, layoutFor } from "./layout.ts";
import { cellCount, type Variable } from "./variable.ts";

export interface ArrayOptions {
  label?: string;
  variable?: string;
  labelsVariable?: string;
}

/** A file's name and its arrays, of which there is at least one. */
export interface Listing {
  name: string;
  variables: Variable[];
}

export interface Choice {
  features: Variable;
  layout: Layout;
  labels?: Variable;
}

/** Names such as `y`, `y_train` and `salinas_gt`, but not `class_names`. */
const LABEL_NAME = /(^|_)(y|gt|labels?|class|targets?)(_(?!names?$)|\d*$)/i;
const COLUMN_NAME = /^c\d+$/;

/** Settles which array holds the features and which the labels, from the options and the shapes alone. */
export function choose(file: Listing, labelsFile: Listing | undefined, options: ArrayOptions): Choice {
  const home = labelsFile ?? file;
  const namedLabels =
    named(home, options, "labelsVariable") ?? home.variables.find(({ name }) => name !== "" && name === options.label);
  const namedFeatures = named(file, options, "variable");
  if (namedFeatures !== undefined) checkUsable(namedFeatures, file);
  const rest = file.variables.filter((variable) => variable !== namedLabels);
  if (rest.length === 0 || (namedFeatures !== undefined && namedFeatures === namedLabels)) {
    const detail = `${describe(namedLabels!, file)} cannot be both the features and the labels.`;
    throw new Problem("INVALID_REQUEST", detail, `options.${options.labelsVariable ? "labelsVariable" : "label"}`);
  }
  const features = namedFeatures
    ? [namedFeatures]
    : prefer(prefer(rest, isSubstantial), ({ shape }) => !isVector(shape));

  const isCertain = namedLabels !== undefined || labelsFile !== undefined;
  if (!isCertain && COLUMN_NAME.test(options.label ?? "")) return loneTable(file, features);

  const others = home.variables.filter((variable) => features.length > 1 || variable !== features[0]);
  const arrays = isCertain ? prefer(others, isSubstantial) : others.filter(isSubstantial);
  const labels = namedLabels ? [namedLabels] : prefer(arrays, looksLikeLabels);
  const isExpected = isCertain || labels.some(looksLikeLabels);

  const fits = features.flatMap((one) => labels.flatMap((other) => fit(one, other) ?? []));
  const strong = fits.filter(({ layout }) => !layout.weak);
  const weak = fits.filter((choice) => isCertain || (isExpected && isVector(choice.labels.shape)));
  if (strong.length > 0 || weak.length > 0) return only(strong.length > 0 ? strong : weak, file, home);
  if (isExpected) throw mismatch(file, features, home, labels);
  const isCube = features.length === 1 && features[0].shape.length === 3;
  return loneTable(file, namedFeatures || isCube ? features : prefer(rest, isSubstantial));
}

export function looksLikeLabels({ name }: Variable): boolean {
  return LABEL_NAME.test(name);
}

/** Anything but a single number or text, such as a version or a note. */
function isSubstantial({ shape, refusal }: Variable): boolean {
  return refusal !== undefined || cellCount(shape) > 1;
}

/** The variables that pass the test, or all if none does. */
function prefer(variables: Variable[], test: (variable: Variable) => boolean): Variable[] {
  return variables.some(test) ? variables.filter(test) : variables;
}

function named(file: Listing, options: ArrayOptions, option: "variable" | "labelsVariable"): Variable | undefined {
  const wanted = options[option];
  if (wanted === undefined) return undefined;
  const variable = file.variables.find(({ name }) => name === wanted);
  if (variable !== undefined) return variable;
  const holds = file.variables[0].name === "" ? "one array, with no name" : list(file.variables);
  throw new Problem(
    "INVALID_REQUEST",
    `${file.name} has no array "${wanted}". It holds ${holds}.`,
    `options.${option}`,
  );
}

function fit(features: Variable, labels: Variable): Required<Choice> | undefined {
  const layout = features === labels ? undefined : layoutFor(features.shape, labels.shape);
  return layout && { features, labels, layout };
}

function only(choices: Required<Choice>[], file: Listing, home: Listing): Choice {
  const features = [...new Set(choices.map((choice) => choice.features))];
  const labels = choices.map((choice) => choice.labels);
  if (features.length > 1) throw several(file, features, "variable");
  if (labels.length > 1) throw several(home, labels, "labelsVariable");
  checkUsable(features[0], file);
  checkUsable(labels[0], home);
  return choices[0];
}

function loneTable(file: Listing, candidates: Variable[]): Choice {
  if (candidates.length > 1) throw several(file, candidates, "variable");
  const [features] = candidates;
  checkUsable(features, file);
  if (features.shape.length < 3) return { features, layout: { rowAxes: [0] } };
  const advice = "Send its label map as the `labels` file, or name one in this file with `labelsVariable`.";
  throw new Problem("UNUSABLE_DATA", `${describe(features, file)} is a cube with no labels. ${advice}`, [
    { path: "labels", message: advice },
    { path: "options.labelsVariable", message: advice },
  ]);
}

function checkUsable(variable: Variable, file: Listing): void {
  const { shape } = variable;
  const refusal =
    variable.refusal ??
    (cellCount(shape) === 0 ? "is empty." : undefined) ??
    (shape.length > 3 ? "has more than three axes. Reshape it to rows × columns." : undefined);
  if (refusal !== undefined) throw new Problem("UNUSABLE_DATA", `${describe(variable, file)} ${refusal}`);
}

function several(file: Listing, candidates: Variable[], option: "variable" | "labelsVariable"): Problem {
  const what = option === "variable" ? "features" : "labels";
  const detail = `${file.name} holds several arrays that could be the ${what}: ${list(candidates)}.`;
  return new Problem("AMBIGUOUS_FILE", `${detail} Name one with \`${option}\`.`, `options.${option}`);
}

function mismatch(file: Listing, features: Variable[], home: Listing, labels: Variable[]): Problem {
  if (features.length === 1) checkUsable(features[0], file);
  if (labels.length === 1) checkUsable(labels[0], home);
  const detail =
    `The labels, ${list(labels)} in ${home.name}, do not fit the features, ${list(features)} in ${file.name}. ` +
    "A matrix needs a vector with one label a row, and a cube needs a map of its height × width.";
  if (home !== file && home.variables.length === 1) return new Problem("UNUSABLE_DATA", detail, "labels");
  const advice = "Name other labels with `labelsVariable`, or one of the matrix's columns, such as c1, with `label`.";
  return new Problem("UNUSABLE_DATA", `${detail} ${advice}`, "options.labelsVariable");
}

function shapeText({ shape }: Variable): string {
  return shape.length === 0 ? "" : ` (${shape.join(" × ")})`;
}

export function list(variables: Variable[]): string {
  const shown = variables
    .slice(0, 10)
    .map((one) => `${one.name === "" ? "the array" : `"${one.name}"`}${shapeText(one)}`);
  return shown.join(", ") + (variables.length > shown.length ? ` and ${variables.length - shown.length} more` : "");
}

export function describe(variable: Variable, file: Listing): string {
  return `The array${variable.name === "" ? "" : ` "${variable.name}"`}${shapeText(variable)} in ${file.name}`;
}
