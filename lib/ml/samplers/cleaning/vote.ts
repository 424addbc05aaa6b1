import { z } from "zod";

export const voteRule = z.enum(["unanimous", "majority", "plurality"]);

export type VoteRule = z.output<typeof voteRule>;

export function vote(byDefault: VoteRule): z.ZodDefault<typeof voteRule> {
  return voteRule
    .default(byDefault)
    .describe(
      "A row stays if its label is that of all its neighbours (`unanimous`), of more than half (`majority`), " +
        "or the most common among them, with ties going to the first class (`plurality`).",
    );
}

/** Whether the first `turnout` ballots, which are labels, uphold `label`. */
export function upholds(rule: VoteRule, label: number, ballots: Int32Array, turnout: number): boolean {
  const own = votesFor(label, ballots, turnout);
  if (rule === "unanimous") return own === turnout;
  if (2 * own > turnout) return true;
  if (rule === "majority") return false;
  for (let i = 0; i < turnout; i++) {
    const votes = votesFor(ballots[i], ballots, turnout);
    if (votes > own || (votes === own && ballots[i] < label)) return false;
  }
  return true;
}

function votesFor(label: number, ballots: Int32Array, turnout: number): number {
  let votes = 0;
  for (let i = 0; i < turnout; i++) if (ballots[i] === label) votes++;
  return votes;
}
