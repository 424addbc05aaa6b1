import type { Seat } from "../parallel/threads.ts";
import { Barrier } from "./barrier.ts";
import { Replica, type Training } from "./replica.ts";
import { Workspace } from "./workspace.ts";

/** A thread that sleeps for longer than this, waiting for the others, would do better alone. */
const MOST_SLEPT_SHARE = 0.3;
const SLEEP_ALLOWANCE_MS = 10;

/** Consecutive batches of one epoch. */
export interface Stretch {
  training: Training;
  firstBatch: number;
  endBatch: number;
  stepsBeforeEpoch: number;
  barrierCells: Int32Array;
  /** Stays 0, unless the threads find that they share cores and break off before the batch that it then names. */
  brokenOffAt: Int32Array;
}

/**
 * Takes one optimiser step for each batch. A thread differentiates its own shards, and then updates its own range of
 * the weights from all shards, added in order, so the arithmetic is the same for any number of threads.
 */
export async function takeSteps(stretch: Stretch, { index, count }: Seat): Promise<void> {
  // A thread beyond a power of two would not shorten the longest share.
  const seat = { index, count: 2 ** Math.floor(Math.log2(count)) };
  if (index >= seat.count) return;
  const barrier = new Barrier(stretch.barrierCells, seat.count);
  try {
    await Workspace.use(stretch.training.program, async (workspace) => {
      const session = await workspace.session("gradientGraph");
      const replica = new Replica(stretch.training, seat, workspace, session);
      await (seat.count === 1 ? stepAlone(stretch, replica) : stepTogether(stretch, replica, barrier));
      replica.saveState();
    });
  } catch (error) {
    barrier.leave();
    throw error;
  }
}

async function stepAlone({ firstBatch, endBatch, stepsBeforeEpoch }: Stretch, replica: Replica): Promise<void> {
  for (let batch = firstBatch; batch < endBatch; batch++) {
    replica.readBatch(batch);
    await replica.differentiate();
    replica.update(batch, stepsBeforeEpoch);
  }
}

async function stepTogether(stretch: Stretch, replica: Replica, barrier: Barrier): Promise<void> {
  const { firstBatch, endBatch, stepsBeforeEpoch, brokenOffAt } = stretch;
  barrier.arrive();
  replica.readBatch(firstBatch);
  if (!barrier.wait()) return;
  // A thread that is late to start is no sign of busy cores.
  barrier.sleptMs = 0;
  const startMs = performance.now();
  for (let batch = firstBatch; batch < endBatch; batch++) {
    await replica.differentiate();
    replica.sendGradients();
    barrier.arrive();
    if (batch + 1 < endBatch) replica.readBatch(batch + 1);
    if (!barrier.wait()) return;
    replica.receiveGradients();
    replica.update(batch, stepsBeforeEpoch);
    replica.sendWeights();
    const mostSleptMs = SLEEP_ALLOWANCE_MS + MOST_SLEPT_SHARE * (performance.now() - startMs);
    if (barrier.sleptMs > mostSleptMs) Atomics.store(brokenOffAt, 0, batch + 1);
    barrier.arrive();
    if (!barrier.wait() || Atomics.load(brokenOffAt, 0) > 0) return;
    replica.receiveWeights();
  }
}
