import { setTimeout } from "node:timers/promises";

export const countThreads = (_, host) => host.withSpareThreads(async (count) => count);
export const pid = () => process.pid;
export const hang = () => setTimeout(1e9);
export const crash = () => process.kill(process.pid, "SIGKILL");
