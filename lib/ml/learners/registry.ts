import { mlp } from "../networks/mlp.ts";
import type { Learner } from "./learner.ts";

export const learners: Learner[] = [mlp];
