import { parentPort } from "node:worker_threads";
import { sendError } from "../../problem.ts";
import type { ThreadCall, ThreadTask } from "./threads.ts";

async function call({ moduleUrl, name, args, seat }: ThreadCall): Promise<void> {
  const tasks = (await import(moduleUrl)) as Record<string, ThreadTask<unknown>["work"]>;
  await tasks[name](args, seat);
}

parentPort?.on("message", (message: ThreadCall) => {
  call(message).then(
    () => parentPort?.postMessage(null),
    (error: unknown) => parentPort?.postMessage(sendError(error)),
  );
});
