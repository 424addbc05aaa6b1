import { PrismaPg } from "@prisma/adapter-pg";
import { Prisma, PrismaClient } from "./generated/client.ts";

export type { Dataset, Experiment, Metric, Resample, Trial } from "./generated/client.ts";
export type Database = PrismaClient;
export type Transaction = Prisma.TransactionClient;

/** Matches work that has not reached a final status. Every change of status is conditional on it, so it happens once. */
export const unfinished = { status: { in: ["queued", "running"] } } satisfies Prisma.TrialWhereInput;

export function connectDatabase(url: string): Database {
  return new PrismaClient({
    adapter: new PrismaPg({ connectionString: url }),
    transactionOptions: { maxWait: 30_000, timeout: 120_000 },
  });
}

/** For a value that is plain data, though its type does not prove that to Prisma. */
export function json(value: object): Prisma.InputJsonValue {
  return value as Prisma.InputJsonValue;
}

export function breaksForeignKey(error: unknown): boolean {
  if (!(error instanceof Prisma.PrismaClientKnownRequestError)) return false;
  // Postgres 18 reports a restricted delete under a code of its own, 23001, which Prisma passes on unnamed.
  return error.code === "P2003" || JSON.stringify(error.meta ?? {}).includes('"23001"');
}
