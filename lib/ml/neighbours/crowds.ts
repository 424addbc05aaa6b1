import { gather } from "../arrays.ts";
import type { Index } from "./build.ts";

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
  const { kernel, layout, own, firstQuery, crowdAnchors: anchors } = desk;
  const nextQuery = desk.ints(layout.shared.nextQuery, queryCount);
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
      const scale = workspace.scale * 2 ** -Math.round(Math.log2(radius));
      crowds.push({
        queryIndices: [],
        among: membersOf(index, pointsWithin(index, point, radius), among, k + 1),
        scale,
      });
    }
    for (let i = firstQuery[point]; i >= 0; i = nextQuery[i]) crowds[crowdOf[anchors[point]]].queryIndices.push(i);
  }
  return crowds;
}

/** The lowest positions of each point, all ascending. */
function membersOf({ desk }: Index, points: number[], among: Int32Array, most: number): Int32Array {
  const entries: number[] = [];
  for (const point of points) {
    const end = entries.length + most;
    for (let entry = desk.firstMember[point]; entry >= 0 && entries.length < end; entry = desk.nextMember[entry])
      entries.push(entry);
  }
  return gather(among, entries).sort();
}

function pointsWithin({ desk }: Index, centre: number, radius: number): number[] {
  const { kernel, layout } = desk;
  const { ball } = layout.shared;
  kernel.beginList(ball, centre, 0, layout.points, 1, false);
  kernel.fixRadius(ball, radius);
  kernel.searchTree(ball, Infinity);
  return Array.from({ length: kernel.finishList(ball) }, (_, rank) => desk.listedPoint(ball, rank));
}
