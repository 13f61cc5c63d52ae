/** Measures what the model needs: the network, and one rank's work without one. */
import { Device } from '../../src/compute/device.js';
import { Communicator } from '../../src/compute/ranks/communicator.js';
import { firstOf } from '../../src/compute/ranks/imagined.js';
import type { Iteration, Network, TreeLoad } from './model.js';
import type { TreeScaling } from './tree.js';
import { wilsonScaling } from './wilson.js';

export const LEAST_SECONDS = 0.3;
const LONG_MESSAGE_BYTES = 2 ** 18;
/** The customary counts, by which the walk's work is weighed. */
const FLOPS = { particle: 23, cell: 65 };

/** All ranks at once send to both neighbours in a ring. */
function ringSeconds(ranks: Communicator, bytes: number, rounds: number): number {
  const { rank, size } = ranks;
  const parcels = (steps: number[]) =>
    steps.map((step, tag) => ({ rank: (rank + size + step) % size, tag, bytes: new Uint8Array(bytes / 2) }));
  const [sends, receives] = [parcels([1, -1]), parcels([-1, 1])];
  const times = Array.from({ length: rounds }, () => {
    const began = performance.now();
    ranks.transfer(sends, receives).wait();
    return (performance.now() - began) / 1000;
  });
  return ranks.max([times.sort((a, b) => a - b)[rounds >> 1] as number])[0] as number;
}

export function networkOf(ranks: Communicator): Network {
  const latency = ringSeconds(ranks, 16, 2000);
  return { latency, bandwidth: LONG_MESSAGE_BYTES / (ringSeconds(ranks, LONG_MESSAGE_BYTES, 500) - latency) };
}

/** From the Wilson solve of the first of so many ranks, whose neighbours send zeros: at once, and then late. */
export async function iterationOf(
  { backend, handicap }: Device,
  extent: number,
  ranks: number,
  takesGpuMemory = false,
): Promise<Iteration> {
  let delay = 0;
  function wait(): void {
    const end = performance.now() + 1000 * delay;
    while (performance.now() < end);
  }
  const transport = { ...firstOf(ranks), takesGpuMemory, transfer: () => ({ wait }) };
  const first = new Device(backend, handicap, new Communicator(transport));
  const solve = () => wilsonScaling(first, extent, { leastSeconds: LEAST_SECONDS });

  const prompt = await solve();
  // On cpu the core that computes also moves the messages, so it hides none of their time.
  if (backend.info.backend === 'cpu') return { ...prompt, hiddenSeconds: 0 };
  delay = prompt.seconds / prompt.exchanges;
  const late = await solve();
  return {
    ...prompt,
    hiddenSeconds: Math.max(0, delay - (late.seconds - prompt.seconds) / prompt.exchanges),
  };
}

/** For a particle of the busiest rank. */
function flopsOf({ interactionsPerParticle: { particles, cells }, imbalance }: TreeScaling): number {
  return (FLOPS.particle * particles + FLOPS.cell * cells) * imbalance;
}

export function loadOf(run: TreeScaling, onOneRank: TreeScaling): TreeLoad {
  return { work: flopsOf(run) / flopsOf(onOneRank), bytes: run.bytesSent, messages: run.messagesSent };
}
