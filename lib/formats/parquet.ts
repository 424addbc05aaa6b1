import { messageOf, Problem } from "../problem.ts";
import { sqlText } from "./duckdb.ts";
import { checkColumnCount, type SqlJob } from "./job.ts";
import { type Profile, storedName } from "./profile.ts";
import { draftOfTyped } from "./table/relation.ts";
import { finishDraft, writeDraft } from "./table/store.ts";

/** DuckDB's errors that are the machine's doing and not the file's. */
const OUTAGE = /^Out of Memory|No space left|Could not write/;

async function blameFile<T>(work: Promise<T>, { workspace }: SqlJob): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Problem || OUTAGE.test(messageOf(error))) throw error;
    const words = messageOf(error).split("\n")[0].replaceAll(workspace.folder, "\0");
    const cause = words.replaceAll(/['"]?\0[^\s'"]*['"]?/g, "the file").slice(0, 200);
    throw new Problem("UNREADABLE_FILE", `The Parquet file cannot be read. It may be damaged or cut short. ${cause}`);
  }
}

export async function ingestParquet(path: string, job: SqlJob): Promise<Profile> {
  const scan = `read_parquet(${sqlText(path)}, hive_partitioning = false)`;
  const names = await blameFile(columnNames(path, job), job);
  const relation = `${scan} AS upload(${names.map((_, j) => storedName(j)).join(", ")})`;
  // pandas saves an index that is not 0, 1, 2, … as a last column of this name.
  const isIndex = (name: string): boolean => /^__index_level_\d+__$/.test(name);
  const label = names.findLast((name) => !isIndex(name) && !job.options.ignore?.includes(name));
  const index = names.find((name) => isIndex(name) && !job.options.ignore?.includes(name));
  if (index) job.warn(`Column "${index}" is a pandas index. Unless it is a feature, name it in \`ignore\`.`);
  const table = { relation, names, label: index && label, format: "parquet" };
  const draft = await blameFile(draftOfTyped(table, job), job);
  return finishDraft(draft, await blameFile(writeDraft(draft, job), job), job);
}

/** From the file's own schema, since DuckDB renames columns that differ only in case. */
async function columnNames(path: string, { db, limits }: SqlJob): Promise<string[]> {
  const schema = await db.runAndReadAll(`SELECT name, num_children FROM parquet_schema(${sqlText(path)})`);
  const names: string[] = [];
  let descendants = 0;
  for (const [name, children] of schema.getRows().slice(1)) {
    if (descendants === 0) names.push(name as string);
    else descendants--;
    descendants += Number(children ?? 0);
  }
  checkColumnCount(names.length, limits);
  return names;
}
