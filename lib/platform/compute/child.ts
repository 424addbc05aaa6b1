// The entry point of a compute process.
import { type ThreadLender, Threads } from "../../ml/parallel/threads.ts";
import { sendError } from "../../problem.ts";
import type { FromChild, Host, TaskCall, ToChild } from "./protocol.ts";

const send = (message: FromChild): void => void process.send?.(message);
const awaitedLoans: ((count: number) => void)[] = [];

const lender: ThreadLender = {
  borrow(most) {
    send({ type: "borrow", most });
    return new Promise((resolve) => awaitedLoans.push(resolve));
  },
  giveBack: (count) => send({ type: "giveBack", count }),
};

const host: Host = {
  threads: new Threads(lender),
  async withSpareThreads(work) {
    const count = await lender.borrow(Infinity);
    return work(count + 1).finally(() => lender.giveBack(count));
  },
};

async function run({ moduleUrl, name, args }: TaskCall): Promise<unknown> {
  const tasks = (await import(moduleUrl)) as Record<string, (args: unknown, host: Host) => unknown>;
  return tasks[name](args, host);
}

process.on("message", (message: ToChild) => {
  if (message.type === "lent") return awaitedLoans.shift()?.(message.count);
  run(message.call).then(
    (value) => send({ type: "done", value, residentBytes: process.memoryUsage.rss() }),
    (error: unknown) => send({ type: "done", error: sendError(error), residentBytes: process.memoryUsage.rss() }),
  );
});

// A terminal signals the whole process group. The service decides what becomes of running work.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
// An orderly exit would wait for threads that are deep in a computation.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
