import { evaluationContract } from "../../lib/contracts/evaluation.ts";
import { cachedTable } from "../../lib/folds/tables.ts";
import type { Model } from "../../lib/ml/model.ts";
import { ComputePool } from "../../lib/platform/compute/pool.ts";
import { readPackSummary } from "../../lib/platform/pack.ts";
import type { Platform } from "../../lib/platform/platform.ts";
import { serveRpc } from "../../lib/platform/rpc/server.ts";
import type * as scoring from "./compute-scores.ts";
import type * as statistics from "./compute-statistics.ts";
import { concludeHandler, summarise } from "./conclude.ts";

/** Scores models on test rows, and turns trials into results. Gives its gRPC address. */
export async function startEvaluation(platform: Platform): Promise<string> {
  const { pool, scratch, queue, config, log, teardown } = platform;
  const runScoring = pool.tasks<typeof scoring>(new URL("compute-scores.js", import.meta.url));
  // Statistics take milliseconds and a caller waits for them, so they do not queue behind training.
  const ownPool = new ComputePool({ ...config, threads: 1 }, log);
  teardown.add(() => ownPool.close());
  const runStatistics = ownPool.tasks<typeof statistics>(new URL("compute-statistics.js", import.meta.url));

  await queue.work("conclude", concludeHandler(platform, runStatistics));
  return serveRpc(platform, evaluationContract, {
    score: ({ model: key, fold }, signal) =>
      scratch.use(async (folder) => {
        const model = await folder.fetch(key);
        const { features } = await readPackSummary<Model>(model);
        const table = await folder.fetch(await cachedTable(platform, { fold, side: "test", names: features }, signal));
        return runScoring("score", { model, table }, { signal, priority: "next" });
      }),
    summarise: ({ experiment }, signal) => summarise(platform, runStatistics, experiment, signal),
    compare: (request, signal) => runStatistics("compare", request, { signal }),
  });
}
