import type { samplingContract } from "../../lib/contracts/sampling.ts";
import { recipeKey } from "../../lib/folds/recipe-key.ts";
import { cachedTable } from "../../lib/folds/tables.ts";
import type { Platform } from "../../lib/platform/platform.ts";
import type { Request, Response } from "../../lib/platform/rpc/contract.ts";
import { readsFeatures } from "../../lib/spec/methods.ts";
import { stepTasks } from "./tasks.ts";

/** Runs steps on a fold's training rows. Each step's result is cached, so treatments that start alike share the work. */
export async function prepare(
  platform: Platform,
  { start, steps, after, recipeOnly }: Request<typeof samplingContract, "prepare">,
  signal: AbortSignal,
): Promise<Response<typeof samplingContract, "prepare">> {
  const { cache, pool, config } = platform;
  const tableOf = (withFeatures: boolean, signal: AbortSignal): Promise<string> =>
    cachedTable(platform, { fold: start.fold, side: "training", names: withFeatures ? undefined : [] }, signal);

  // Working back from the last step, an earlier result is asked for only if a later one is missing.
  const recipeAfter = async (count: number, signal: AbortSignal): Promise<string | undefined> => {
    if (count === 0) return after?.recipe;
    const key = steps.slice(0, count).reduce((earlier, step) => recipeKey(start, earlier, step), after?.recipe)!;
    return cache.ensure(key, signal, async (output, folder, signal) => {
      const step = steps[count - 1];
      const earlier = await recipeAfter(count - 1, signal);
      const recipe = earlier && (await folder.fetch(earlier));
      const table = await folder.fetch(await tableOf(!recipeOnly || readsFeatures(step), signal));
      const position = (after?.steps ?? 0) + count - 1;
      const call = { files: { start, table, recipe }, step, position, memoryBytes: config.memoryBytes, output };
      await stepTasks(pool)("runStep", call, { signal });
    });
  };

  await recipeAfter(steps.length, signal);
  const table = await tableOf(!recipeOnly || steps.some(readsFeatures), signal);
  // Asking again keeps the recipe from being evicted, however long the table took.
  return { table, recipe: await recipeAfter(steps.length, signal) };
}
