/** A whole evaluation of the tree on any number of ranks: domains, migration, build, essential trees and walks. */
import type { Device } from '../../src/compute/device.js';
import { ForceCheck } from '../../src/nbody/gravity/force-error.js';
import { Gravity } from '../../src/nbody/gravity/gravity.js';
import { plummerSphere } from '../../src/nbody/initial/plummer.js';
import { drift } from '../../src/nbody/motion/leapfrog.js';

/** The first evaluation compiles and deals the particles out, and the second balances the domains. */
const WARM_UPS = 2;
const SAMPLES = 5;
/** Between evaluations the particles move for this long, a usual step in Hénon's units, so that some migrate. */
const TIME_STEP = 1 / 256;

/** Of the evaluation that took the median time. Every rank gets the same. */
export interface TreeScaling {
  /** On the slowest rank. */
  seconds: number;
  /** The rest are means over the ranks. */
  waitingSeconds: number;
  secondsByPhase: Record<string, number>;
  bytesSent: number;
  messagesSent: number;
  interactionsPerParticle: { particles: number; cells: number };
  /** The walk's flops on the busiest rank, over their mean. */
  imbalance: number;
  /** Against direct sums: 99% of the errors are below it. */
  forceError: number;
}

const PHASES = ['domains', 'migration', 'sort', 'build', 'essential trees', 'walk', 'waiting'];

async function timeEvaluation(device: Device, gravity: Gravity, total: number) {
  const { ranks, timings } = device;
  await device.synchronize();
  ranks.sum([0]);
  timings.reset();
  const [began, before] = [performance.now(), { ...ranks.sent }];
  const { particles, cells } = await gravity.updateShortRange();
  const elapsed = (performance.now() - began) / 1000;
  const sent = [ranks.sent.bytes - before.bytes, ranks.sent.messages - before.messages];
  const phases = timings.totals();

  const mean = (value = 0) => (ranks.sum([value])[0] as number) / ranks.size;
  const most = (value = 0) => ranks.max([value])[0] as number;
  const phaseNamed = (name: string) => phases.find(({ phase }) => phase === name);
  const [seconds, flops] = [most(elapsed), phaseNamed('walk')?.flops];
  const secondsByPhase = Object.fromEntries(PHASES.map((name) => [name, mean(phaseNamed(name)?.seconds)]));
  // A rank that is done early would wait at the next evaluation.
  secondsByPhase.waiting = (secondsByPhase.waiting ?? 0) + seconds - mean(elapsed);
  const each = (interactions: number) => (mean(interactions) * ranks.size) / total;
  return {
    seconds,
    waitingSeconds: secondsByPhase.waiting,
    secondsByPhase,
    bytesSent: mean(sent[0]),
    messagesSent: mean(sent[1]),
    interactionsPerParticle: { particles: each(particles), cells: each(cells) },
    imbalance: most(flops) / mean(flops),
  };
}

/** On Plummer's sphere, in single precision with Plummer softening. Every rank calls it. */
export function treeScaling(device: Device, particlesPerRank: number, theta = 0.5): Promise<TreeScaling> {
  return device.scope(async () => {
    const count = particlesPerRank * device.ranks.size;
    const particles = await plummerSphere(device, { count, seed: 1 });
    const softening = { kernel: 'plummer', length: 1e-3 } as const;
    const gravity = new Gravity(device, particles, {
      G: 1,
      method: 'tree',
      precision: 'single',
      theta,
      softening,
    });

    const evaluations = [];
    while (evaluations.length < WARM_UPS + SAMPLES) {
      drift(device, particles, TIME_STEP);
      evaluations.push(await timeEvaluation(device, gravity, count));
    }
    const samples = evaluations.slice(WARM_UPS).sort((a, b) => a.seconds - b.seconds);
    const median = samples[(SAMPLES - 1) / 2] as (typeof samples)[number];
    return { ...median, forceError: (await new ForceCheck(device, particles, gravity).measure()).p99 };
  });
}
