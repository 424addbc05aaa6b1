import studentizedRange from "@stdlib/stats-base-dists-studentized-range";

/** P(Q > q) for the studentised range of `groups` means. */
export function rangeTail(q: number, groups: number, degreesOfFreedom: number): number {
  return q <= 0 ? 1 : Math.min(1, Math.max(0, 1 - studentizedRange.cdf(q, groups, degreesOfFreedom)));
}

/**
 * The q whose tail is `alpha`, by bisection. The library's own quantile is not used: it can return NaN, and is wrong
 * in the third decimal for 200 groups at alpha 0.01.
 */
export function criticalRange(alpha: number, groups: number, degreesOfFreedom: number): number {
  let low = 0;
  let high = 1024;
  while (high - low > 1e-10) {
    const middle = (low + high) / 2;
    if (rangeTail(middle, groups, degreesOfFreedom) > alpha) low = middle;
    else high = middle;
  }
  return high;
}
