import { gather, sharedDoubles } from "../../arrays.ts";
import type { Context } from "../../context.ts";
import { type Random, randomBelow } from "../../random.ts";
import type { Rows } from "../../table/rows.ts";
import { categoryCodes, columnsOfType, MISSING_CODE } from "../columns.ts";
import { type NewRows, withNewRows } from "../new-rows.ts";
import { distinct, indexOfEach } from "../positions.ts";
import type { Shortfall } from "./oversampler.ts";
import { partnerFinder } from "./partners.ts";

/** Which rows of one class new rows start from. This is all that the SMOTE variants differ in. */
export interface Seeding {
  shortfall: Shortfall;
  /** One position for each new row. */
  parents: Int32Array;
  /** Where partners come from: ascending positions that include the parents. By default, the parents' class. */
  among?: Int32Array;
  /** The greatest gap of new row `row`, negative for a step away from the partner. By default, 1. */
  reach?: (row: number, partner: number) => number;
}

/** The neighbours of the distinct parents: row `listOf[parent]` of `lists`, which is `k` wide. */
interface Neighbourhoods {
  k: number;
  lists: Int32Array;
  listOf: Int32Array;
}

/** Adds a row for each parent, at a uniform point on the way to one of its k nearest rows. */
export async function interpolate(rows: Rows, seedings: Seeding[], context: Context): Promise<Rows> {
  const count = rows.recipe.ids.length;
  const categorical = columnsOfType(rows, "categorical");
  const findPartners = partnerFinder(rows, context.threads);
  const batches: NewRows[] = [];
  for (const seeding of seedings) {
    const { shortfall, parents, among = shortfall.members } = seeding;
    if (parents.length === 0) continue;
    const of = distinct(count, [parents]);
    const lists = shortfall.k === 0 ? of : await findPartners(shortfall, of, among);
    const neighbourhoods = { k: Math.max(1, shortfall.k), lists, listOf: indexOfEach(count, of) };
    const stored = categorical.length > 0 ? voteOnCategories(rows, seeding, neighbourhoods, categorical) : undefined;
    batches.push({ ...drawPartners(seeding, neighbourhoods), stored });
  }
  return withNewRows(rows, batches, categorical);
}

function drawPartners({ shortfall, parents, reach }: Seeding, { k, lists, listOf }: Neighbourhoods): NewRows {
  const { label, random } = shortfall;
  const partners = new Int32Array(parents.length);
  const gaps = new Float32Array(parents.length);
  for (let i = 0; i < parents.length; i++) {
    // The whole part and the fraction of one uniform draw are independent.
    const draw = random() * k;
    const slot = Math.floor(draw);
    partners[i] = lists[listOf[parents[i]] * k + slot];
    gaps[i] = reach ? (draw - slot) * reach(i, partners[i]) : draw - slot;
  }
  return { label, parents, partners, gaps };
}

/**
 * Each category is the most common one among the parent's neighbours, with ties drawn at random. Only the parent's
 * class votes. The parent itself votes if no column is numeric (SMOTE-N), or if nobody else can.
 */
function voteOnCategories(
  rows: Rows,
  { shortfall: { label, random }, parents }: Seeding,
  { k, lists, listOf }: Neighbourhoods,
  columns: Int32Array,
): Float64Array {
  const { labels } = rows.recipe;
  const width = columns.length;
  const parentVotes = width === rows.encoding.length;
  const involved = distinct(labels.length, [parents, lists]);
  const codes = categoryCodes(rows, involved, columns);
  const codeRowOf = indexOfEach(labels.length, involved);
  const codeRows = gather(codeRowOf, lists);
  const [voters, ballots] = [new Int32Array(k + 1), new Int32Array(k + 1)];
  const stored = sharedDoubles(parents.length * width);
  for (let i = 0; i < parents.length; i++) {
    let turnout = 0;
    for (let at = listOf[parents[i]] * k, end = at + k; at < end; at++) {
      if (labels[lists[at]] === label) voters[turnout++] = codeRows[at] * width;
    }
    if (parentVotes || turnout === 0) voters[turnout++] = codeRowOf[parents[i]] * width;
    for (let c = 0; c < width; c++) {
      for (let v = 0; v < turnout; v++) ballots[v] = codes[voters[v] + c];
      const code = mostCommon(ballots, turnout, random);
      stored[i * width + c] = code === MISSING_CODE ? NaN : code;
    }
  }
  return stored;
}

function mostCommon(ballots: Int32Array, turnout: number, random: Random): number {
  let winner = 0;
  let most = 0;
  let tied = 0;
  // Counting from each ballot onwards gives a value its full count just once, at its first ballot.
  for (let first = 0; first + most <= turnout && first < turnout; first++) {
    let votes = 1;
    for (let other = first + 1; other < turnout; other++) if (ballots[other] === ballots[first]) votes++;
    if (votes < most) continue;
    tied = votes > most ? 1 : tied + 1;
    most = votes;
    if (tied === 1 || randomBelow(tied, random) === 0) winner = ballots[first];
  }
  return winner;
}
