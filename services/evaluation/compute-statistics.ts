// Runs in a compute process.
export { friedman as compare } from "../../lib/ml/statistics/friedman.ts";
export { buildResults } from "./results/results.ts";
