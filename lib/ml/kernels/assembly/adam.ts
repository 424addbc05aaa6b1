// Adam (Kingma and Ba, 2015) over flat arrays of floats. Arguments that name arrays are byte addresses.

// Added to every gradient. The moments of a dead unit would otherwise decay into denormal numbers, which are slow.
const GRADIENT_FLOOR: f32 = 1e-15;

/**
 * Updates the weights in bytes [start, end), a multiple of 16. The gradient is `gradientScale` times the sum of
 * `shardCount` arrays that lie `shardBytes` apart, added in order. `stepSize` and `epsilon` carry the bias corrections.
 * Each of `averages` then moves `averagingRate` of the way to its weight.
 */
export function adam(
  weights: usize,
  means: usize,
  squares: usize,
  averages: usize,
  gradients: usize,
  shardCount: usize,
  shardBytes: usize,
  start: usize,
  end: usize,
  gradientScale: f32,
  meanDecay: f64,
  squareDecay: f64,
  stepSize: f32,
  epsilon: f32,
  averagingRate: f32,
): void {
  const scale = f32x4.splat(gradientScale);
  const floor = f32x4.splat(GRADIENT_FLOOR);
  const meanRate = f32x4.splat(<f32>(1 - meanDecay));
  const squareRate = f32x4.splat(<f32>(1 - squareDecay));
  const size = f32x4.splat(stepSize);
  const guard = f32x4.splat(epsilon);
  const averageRate = f32x4.splat(averagingRate);
  for (let at = start; at < end; at += 16) {
    let gradient = v128.load(gradients + at);
    for (let shard: usize = 1; shard < shardCount; shard++) {
      gradient = f32x4.add(gradient, v128.load(gradients + shard * shardBytes + at));
    }
    gradient = f32x4.add(f32x4.mul(gradient, scale), floor);
    const mean = approach(v128.load(means + at), gradient, meanRate);
    const square = approach(v128.load(squares + at), f32x4.mul(gradient, gradient), squareRate);
    v128.store(means + at, mean);
    v128.store(squares + at, square);
    const change = f32x4.div(f32x4.mul(size, mean), f32x4.add(f32x4.sqrt(square), guard));
    const weight = f32x4.sub(v128.load(weights + at), change);
    v128.store(weights + at, weight);
    v128.store(averages + at, approach(v128.load(averages + at), weight, averageRate));
  }
}

/* @inline */ function approach(value: v128, target: v128, rate: v128): v128 {
  return f32x4.add(value, f32x4.mul(f32x4.sub(target, value), rate));
}
