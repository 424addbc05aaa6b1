/** The best few rows offered so far, by key and then by position. */
export class Ranking {
  readonly positions: Int32Array;
  /** Squared distances, negated in a search for the farthest. */
  readonly keys: Float64Array;
  count = 0;
  #settled = 0;

  constructor(size: number) {
    this.positions = new Int32Array(size);
    this.keys = new Float64Array(size);
  }

  get isFull(): boolean {
    return this.count === this.positions.length;
  }

  clear(): void {
    this.count = 0;
    this.#settled = 0;
  }

  /** Fixes the rows so far: later ones rank after them, whatever their keys. */
  settle(): void {
    this.#settled = this.count;
  }

  /** Returns whether the row found a place. */
  offer(position: number, key: number): boolean {
    const { positions, keys } = this;
    let place = this.count;
    for (; place > this.#settled; place--) {
      if (keys[place - 1] < key || (keys[place - 1] === key && positions[place - 1] < position)) break;
      if (place === positions.length) continue;
      positions[place] = positions[place - 1];
      keys[place] = keys[place - 1];
    }
    if (place === positions.length) return false;
    positions[place] = position;
    keys[place] = key;
    if (!this.isFull) this.count++;
    return true;
  }
}
