import { sharedInts } from "../arrays.ts";
import type { Index } from "./build.ts";
import { Shortlists } from "./shortlists.ts";

/** Queries whose neighbours float32 could not rank, and the rows around them: a smaller search, at a finer scale. */
export interface Crowd {
  queryIndices: number[];
  among: Int32Array;
  scale: number;
}

/**
 * A crowded query has its neighbours, of which its anchor is one, within an eighth of the group radius. So a ball of
 * that radius holds all the neighbours of every query whose anchor is in the ball's inner half.
 */
export function gatherCrowds(index: Index, among: Int32Array, queryCount: number, k: number): Crowd[] {
  const { desk, pointEnd, workspace } = index;
  const { kernel, layout, own, firstMember, nextMember } = desk;
  const anchors = desk.ints(layout.shared.crowdAnchors, pointEnd);
  const [firstQuery, nextQuery] = [desk.ints(layout.shared.firstQuery), desk.ints(layout.shared.nextQuery, queryCount)];
  const crowds: Crowd[] = [];
  let crowdOf: Int32Array | undefined;
  for (let point = 0; point < pointEnd; point++) {
    if (anchors[point] < 0) continue;
    crowdOf ??= new Int32Array(index.storedPoints).fill(-1);
    if (crowdOf[anchors[point]] < 0) {
      kernel.beginList(own.list, point, 0, layout.listRoom, 1, false);
      const radius = kernel.groupRadius(own.list);
      for (const inner of pointsWithin(index, point, radius / 2))
        if (crowdOf[inner] < 0) crowdOf[inner] = crowds.length;
      const positions: number[] = [];
      for (const near of pointsWithin(index, point, radius)) {
        for (
          let member = firstMember[near], taken = 0;
          member >= 0 && taken <= k;
          member = nextMember[member], taken++
        ) {
          positions.push(among[member]);
        }
      }
      const members = sharedInts(positions.length);
      members.set(positions);
      crowds.push({
        queryIndices: [],
        among: members.sort(),
        scale: workspace.scale * 2 ** -Math.round(Math.log2(radius)),
      });
    }
    for (let i = firstQuery[point]; i >= 0; i = nextQuery[i]) crowds[crowdOf[anchors[point]]].queryIndices.push(i);
  }
  return crowds;
}

function pointsWithin({ desk }: Index, centre: number, radius: number): number[] {
  const { kernel, layout } = desk;
  const { ball } = layout.shared;
  const lists = new Shortlists(desk);
  kernel.beginList(ball, centre, 0, layout.points, 1, false);
  kernel.fixRadius(ball, radius);
  kernel.searchTree(ball);
  return Array.from({ length: kernel.finishList(ball) }, (_, rank) => lists.point(ball, rank));
}
