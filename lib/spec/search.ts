import { z } from "zod";

export type Path = (string | number)[];

/** A place where a request has `{"search": values}` for a number. */
export interface Search {
  path: Path;
  values: number[];
}

/** The same schema, but with each number in it free to be a search. */
export function searchable(schema: z.ZodType): z.ZodType {
  const widened = widen(schema);
  return schema.description ? widened.describe(schema.description) : widened;
}

export function searchableShape({ shape }: z.ZodObject): Record<string, z.ZodType> {
  return Object.fromEntries(Object.entries(shape).map(([name, field]) => [name, searchable(field as z.ZodType)]));
}

function widen(schema: z.ZodType): z.ZodType {
  const copy = (change: object): z.ZodType => schema.clone({ ...schema.def, ...change });
  if (schema instanceof z.ZodNumber) {
    const error = `Expected a ${schema.format === "safeint" ? "whole " : ""}number, or {"search": [numbers]}`;
    return z.union([schema, z.strictObject({ search: z.array(schema).min(1) })], { error });
  }
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) {
    return copy({ innerType: searchable(schema.def.innerType as z.ZodType) });
  }
  if (schema instanceof z.ZodArray) return copy({ element: searchable(schema.element as z.ZodType) });
  if (schema instanceof z.ZodRecord) return copy({ valueType: searchable(schema.valueType as z.ZodType) });
  if (schema instanceof z.ZodUnion) return copy({ options: (schema.options as z.ZodType[]).map(searchable) });
  if (schema instanceof z.ZodObject) return z.strictObject(searchableShape(schema));
  return schema;
}

export function findSearches(value: unknown, path: Path = []): Search[] {
  if (typeof value !== "object" || value === null) return [];
  if ("search" in value && Array.isArray(value.search)) return [{ path, values: value.search as number[] }];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return entries.flatMap(([key, part]) => findSearches(part, [...path, key]));
}

/** A copy of `whole` with `part` at the path. */
export function withPart<T>(whole: T, [key, ...rest]: Path, part: unknown): T {
  if (key === undefined) return part as T;
  const changed = withPart((whole as Record<string, unknown> | undefined)?.[key], rest, part);
  const isPlace = Array.isArray(whole) && /^\d+$/.test(String(key)) && Number(key) <= whole.length;
  return (isPlace ? whole.toSpliced(Number(key), 1, changed) : { ...whole, [key]: changed }) as T;
}

export function candidateCount(value: unknown): number {
  return findSearches(value).reduce((count, { values }) => count * values.length, 1);
}

/** Every way to settle the searches in a value. The first has the first value of each. */
export function candidates<T>(value: T): T[] {
  return findSearches(value).reduce(
    (settled, { path, values }) => settled.flatMap((whole) => values.map((part) => withPart(whole, path, part))),
    [value],
  );
}
