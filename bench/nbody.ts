/** Gravity on Plummer's sphere, in single precision with Plummer softening. */
import { misfit, together } from '../src/compute/description.js';
import { ForceCheck } from '../src/nbody/gravity/force-error.js';
import { Gravity, type Method } from '../src/nbody/gravity/gravity.js';
import { plummerSphere } from '../src/nbody/initial/plummer.js';
import { particleMemory } from '../src/nbody/particles.js';
import { type Bench, besidePeak, describeShares, type Figure, sizeClassOf, timed } from './benchmark.js';

/** Powers of two. */
const DIRECT_SIZES = { gpu: [14, 16, 18], cpu: [14] };
const TREE_SIZES = { gpu: [20, 22, 24], cpu: [17] };
const ANGLES = [0.5, 0.6];
const SOFTENING = { kernel: 'plummer', length: 1e-3 } as const;

async function timeGravity({ device }: Bench, power: number, method: Method, theta: number) {
  const count = 2 ** power;
  const particles = await plummerSphere(device, { count, seed: 1 });
  const gravity = new Gravity(device, particles, {
    G: 1,
    method,
    precision: 'single',
    theta,
    softening: SOFTENING,
  });
  const interactions = await gravity.updateShortRange();
  const time = await timed(device, () => gravity.updateShortRange());
  const phases = device.timings.totals();
  return {
    count,
    time,
    phases,
    interactions,
    error: await new ForceCheck(device, particles, gravity).measure(),
  };
}

function sizesFor({ device }: Bench, sizes: typeof TREE_SIZES, method: Method): number[] {
  const needs = (count: number) =>
    together(
      particleMemory(count),
      Gravity.memory(count, { method, precision: 'single', softeningsDiffer: false }),
    );
  return sizes[sizeClassOf(device)].filter((power) => !misfit(needs(2 ** power), device.info));
}

export async function direct(bench: Bench): Promise<Figure[]> {
  const figures = [];
  for (const power of sizesFor(bench, DIRECT_SIZES, 'direct')) {
    const { count, time } = await bench.device.scope(() => timeGravity(bench, power, 'direct', 0));
    const note = `${(count ** 2 / time.seconds).toExponential(2)} pairs a second`;
    figures.push({ ...(await besidePeak(`direct sum, 2^${power} particles`, time, bench)), note });
  }
  return figures;
}

/** A whole evaluation: sort, build and walk. */
export async function tree(bench: Bench): Promise<Figure[]> {
  const figures = [];
  const lastIfBrief = <T>(all: T[]) => (bench.onlyHeadlines ? all.slice(-1) : all);
  for (const power of lastIfBrief(sizesFor(bench, TREE_SIZES, 'tree'))) {
    for (const theta of lastIfBrief(ANGLES)) {
      const { count, time, phases, interactions, error } = await bench.device.scope(() =>
        timeGravity(bench, power, 'tree', theta),
      );
      const each = (total: number) => Math.round(total / count);
      const notes = [
        `${(count / time.seconds / 1e6).toPrecision(3)} million particles a second`,
        `99% of errors below ${error.p99.toExponential(1)}`,
        `each feels ${each(interactions.particles)} particles and ${each(interactions.cells)} cells`,
        describeShares(phases),
      ];
      const name = `tree, 2^${power} particles, θ = ${theta}`;
      figures.push({ ...(await besidePeak(name, time, bench)), note: notes.join('; ') });
    }
  }
  return figures;
}
