/** Gives the slot that holds a point's kernel row, calling `fill` on the least recently used slot if none does. */
export function rowCache(
  pointCount: number,
  slotCount: number,
  fill: (point: number, slot: number) => void,
): (point: number) => number {
  const slotOf = new Int32Array(pointCount).fill(-1);
  const owners = new Int32Array(slotCount);
  const lastUsed = new Float64Array(slotCount);
  let filled = 0;
  let clock = 0;
  const vacate = (): number => {
    let oldest = 0;
    for (let slot = 1; slot < slotCount; slot++) if (lastUsed[slot] < lastUsed[oldest]) oldest = slot;
    slotOf[owners[oldest]] = -1;
    return oldest;
  };
  return (point) => {
    if (slotOf[point] < 0) {
      const slot = filled < slotCount ? filled++ : vacate();
      [slotOf[point], owners[slot]] = [slot, point];
      fill(point, slot);
    }
    lastUsed[slotOf[point]] = ++clock;
    return slotOf[point];
  };
}
