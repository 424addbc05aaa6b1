import type { z } from "zod";
import { Problem } from "../problem.ts";

const MAX_ERRORS = 20;

export function fieldPath(path: PropertyKey[]): string {
  return path.map((key, i) => (typeof key === "number" ? `[${key}]` : `${i > 0 ? "." : ""}${String(key)}`)).join("");
}

/** The value as the schema gives it, or a problem that names each field at fault. `at` is the value's own path. */
export function parseRequest<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  at: PropertyKey[] = [],
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const errors = parsed.error.issues
    .flatMap((issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => ({ path: fieldPath([...at, ...issue.path, key]), message: "Unknown field" }))
        : [{ path: fieldPath([...at, ...issue.path]), message: issue.message }],
    )
    .slice(0, MAX_ERRORS);
  const detail = errors.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join("; ");
  throw new Problem("INVALID_REQUEST", detail, errors);
}

/** Runs a check of one part of a request, and points any problem that it throws at that part. */
export function checkAt<T>(at: PropertyKey[], check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw error instanceof Problem ? new Problem(error.reason, error.message, fieldPath(at)) : error;
  }
}
