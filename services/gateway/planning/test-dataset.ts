import type { Profile } from "../../../lib/formats/profile.ts";
import { sum } from "../../../lib/ml/arrays.ts";
import { Problem, quoteLabels } from "../../../lib/problem.ts";
import { type Sides, type Task, taskCounts } from "../../../lib/spec/task.ts";

/** Checks that a model of one dataset can be scored on another, and gives the task that covers the labels of both. */
export function matchTestDataset(
  training: Profile,
  test: Profile,
  task: Task,
  sides: Sides,
  warn: (message: string) => void,
): Task {
  checkColumns(training, test);
  const known = training.classes.map(({ label }) => label);
  const unseen = test.classes.filter(({ label }) => !known.includes(label));
  const labels = unseen.map(({ label }) => label);
  checkSpelling(labels, known, test);

  let matched = task;
  if (unseen.length > 0) {
    const rest = sides.positive && !sides.negative ? 1 - task.positive! : undefined;
    const classes = task.classes.map((side, index) =>
      index === rest ? { ...side, labels: [...side.labels, ...labels] } : side,
    );
    matched = { ...task, classes };
    warn(
      `The test dataset has labels that the training data lacks: ${quoteLabels(labels)}. Their ` +
        `${sum(unseen.map(({ count }) => count))} rows ${rest === undefined ? "are left out of the scores" : "count as negative"}. ` +
        "To count them as a known class, give the test dataset a labelMap.",
    );
  }
  if (taskCounts(matched, test.classes).filter((count) => count > 0).length < 2) {
    throw new Problem(
      "UNKNOWN_LABEL",
      `The test dataset has rows of fewer than two of the classes ${quoteLabels(task.classes.map(({ name }) => name))}. ` +
        `Its labels are ${quoteLabels(test.classes.map(({ label }) => label))}; a labelMap renames them.`,
    );
  }
  return matched;
}

/** A label that differs from a known one only in case or punctuation, like ">50K." from ">50K", is surely that one. */
function checkSpelling(unseen: string[], known: string[], test: Profile): void {
  const plain = (label: string): string => label.toLowerCase().replace(/^[\s'"]+|\.0+$|[\s.'"]+$/g, "");
  const absent = known.filter((label) => !test.classes.some((present) => present.label === label));
  const pairs = unseen.flatMap((label) =>
    absent.filter((other) => plain(other) === plain(label)).map((other) => [label, other]),
  );
  if (pairs.length === 0) return;
  throw new Problem(
    "UNKNOWN_LABEL",
    `The test dataset has labels that the training data spells otherwise: ${quoteLabels(pairs.map(([label]) => label))}. ` +
      `Create it again with "labelMap": ${JSON.stringify(Object.fromEntries(pairs))}.`,
  );
}

function checkColumns(training: Profile, test: Profile): void {
  const testColumns = new Map(
    test.columns.filter(({ role }) => role !== "label").map((column) => [column.name, column]),
  );
  const features = training.columns.filter(({ role }) => role === "feature");
  const lacking = features.filter(({ name }) => !testColumns.has(name)).map(({ name }) => name);
  if (lacking.length > 0) {
    throw new Problem(
      "UNKNOWN_COLUMN",
      `The test dataset lacks the training features ${quoteLabels(lacking)}. Columns match by name.`,
    );
  }
  for (const feature of features) {
    const other = testColumns.get(feature.name)!;
    if (other.type === feature.type || other.missing === test.rows) continue;
    throw new Problem(
      "UNUSABLE_DATA",
      `The column ${JSON.stringify(feature.name)} is ${feature.type} in the training data and ${other.type} in the test ` +
        `dataset. If it holds categories, name it under "categorical" in both.`,
    );
  }
}
