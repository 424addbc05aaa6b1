import { z } from "zod";
import type { ClassCount } from "../formats/profile.ts";
import { sum } from "../ml/arrays.ts";
import type { Classes } from "../ml/table/table.ts";
import { Problem, quoteLabels } from "../problem.ts";
import { fieldPath } from "./parse.ts";

const labelsSchema = z.array(z.string()).min(1).optional();

export const sideFields = {
  positive: labelsSchema.describe(
    "Makes the task binary: these labels against the rest. Of two, the rarer by default.",
  ),
  negative: labelsSchema.describe("The labels to tell `positive` from. Rows with other labels are left out."),
};

export interface Sides {
  positive?: string[];
  negative?: string[];
}

/** How a dataset's labels become classes. Rows with a label that no class lists are left out. */
export const taskSchema = z.object({
  classes: z.array(z.object({ name: z.string(), labels: z.array(z.string()) })),
  positive: z.int().optional(),
});
export type Task = z.output<typeof taskSchema>;

export function classesOf({ classes, positive }: Task): Classes {
  return { names: classes.map(({ name }) => name), positive };
}

/** For each of a dataset's labels, its class, or −1. */
export function classOfLabel(task: Task, labels: ClassCount[]): number[] {
  const classOf = new Map(task.classes.flatMap((members, index) => members.labels.map((label) => [label, index])));
  return labels.map(({ label }) => classOf.get(label) ?? -1);
}

export function taskCounts(task: Task, labels: ClassCount[]): number[] {
  const countOf = new Map(labels.map(({ label, count }) => [label, count]));
  return task.classes.map((members) => sum(members.labels.map((label) => countOf.get(label) ?? 0)));
}

export function namedCounts(task: Task, counts: number[]): ClassCount[] {
  return task.classes.map(({ name }, index) => ({ label: name, count: counts[index] }));
}

/** `at` is the path of the request's object that holds the sides. */
export function resolveTask(classes: ClassCount[], sides: Sides, at: PropertyKey[]): Task {
  const labels = classes.map(({ label }) => label);
  const refuse = (side: keyof Sides, detail: string): never => {
    throw new Problem("UNKNOWN_LABEL", detail, fieldPath([...at, side]));
  };
  for (const side of ["positive", "negative"] as const) {
    const unknown = sides[side]?.filter((label) => !labels.includes(label)) ?? [];
    if (unknown.length > 0)
      refuse(side, `The dataset has no label ${quoteLabels(unknown)}. It has ${quoteLabels(labels)}.`);
  }
  if (!sides.positive) {
    if (sides.negative) refuse("positive", "`negative` needs `positive` beside it.");
    const positive = classes.length === 2 ? Number(classes[1].count <= classes[0].count) : undefined;
    return { classes: labels.map((label) => ({ name: label, labels: [label] })), positive };
  }

  const positive = labels.filter((label) => sides.positive?.includes(label));
  const negative = labels.filter((label) => sides.negative?.includes(label) ?? !positive.includes(label));
  const both = positive.filter((label) => negative.includes(label));
  if (both.length > 0) refuse("negative", `${quoteLabels(both)} cannot be both positive and negative.`);
  if (negative.length === 0) refuse("positive", "Every label is positive, so no negative rows are left.");

  const side = (name: string, members: string[], others: string[]): Task["classes"][number] => {
    const taken = others.length === 1 && others[0] === name;
    return { name: members.length === 1 ? members[0] : taken ? `${name} (merged)` : name, labels: members };
  };
  const pair = [side("negative", negative, positive), side("positive", positive, negative)];
  // Classes stay in the order of their labels, by which ties are broken.
  const positiveFirst = labels.indexOf(positive[0]) < labels.indexOf(negative[0]);
  return positiveFirst ? { classes: pair.reverse(), positive: 0 } : { classes: pair, positive: 1 };
}

/** A task with the rows that its dataset has of each class. */
export interface CountedTask {
  task: Task;
  counts: number[];
}
