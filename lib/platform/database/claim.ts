import pg from "pg";
import { messageOf, Problem } from "../../problem.ts";

const OWNER_LOCK = 0x62616c01;

export async function connectClient(url: string): Promise<pg.Client> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
  await client.connect().catch((error: unknown) => {
    throw new Problem(
      "UNAVAILABLE",
      `Cannot connect to Postgres at ${client.host}:${client.port}: ${messageOf(error)}`,
    );
  });
  // If the server goes away, the next query reports it.
  return client.on("error", () => {});
}

/**
 * Keeps other instances off the database until the returned function is called, or this process dies. Each has a store
 * of its own, and would take jobs whose files it lacks.
 */
export async function claimDatabase(url: string, refusal: string): Promise<() => Promise<void>> {
  const owner = await connectClient(url);
  const { rows } = await owner.query<{ won: boolean }>("SELECT pg_try_advisory_lock($1) AS won", [OWNER_LOCK]);
  if (rows[0].won) return () => owner.end();
  await owner.end();
  throw new Problem("IN_USE", `Another Ballast is using ${refusal}`);
}
