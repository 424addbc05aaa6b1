import type { Problem } from "../../problem.ts";
import { json } from "./client.ts";

/** The columns to set when a piece of work ends. */
export interface Ending {
  status: "succeeded" | "failed" | "cancelled";
  finishedAt: Date;
  warnings?: string[];
  error?: ReturnType<typeof json>;
}

export function succeeded(warnings?: string[]): Ending {
  return { status: "succeeded", finishedAt: new Date(), warnings: warnings && [...new Set(warnings)] };
}

export function failed({ data }: Problem): Ending {
  return { status: "failed", finishedAt: new Date(), error: json(data) };
}

export function cancelled(): Ending {
  return { status: "cancelled", finishedAt: new Date() };
}
