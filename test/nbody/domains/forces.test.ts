import { beforeAll, describe, expect, it } from 'vitest';
import { Gravity } from '../../../src/nbody/gravity/gravity.js';
import { particleMemory } from '../../../src/nbody/particles.js';
import { accelerationError, cluster, particleAt, percentile, plainForce } from '../../support/nbody.js';
import { batchOf } from '../../support/particle-files.js';
import { onRanks } from '../../support/ranks.js';
import { seededNormals } from '../../support/seeded-normals.js';
import { SLOW } from '../../support/slow.js';

const PROGRAM = new URL('forces.js', import.meta.url);
const COUNTS = process.env.ERGODIC_TEST_RANKS?.split(',').map(Number) ?? [2, 4];

const normal = seededNormals(5);
const softened = (list, length: number) =>
  list.map((particle, index) => ({ ...particle, softening: length * (1 + (index % 3)) }));
const CLUSTER = softened(cluster(6000), 0.004);

/** A clump across the box's corner, and a sheet that lies in one slab, over a thin background. */
const BOXED = Array.from({ length: 6000 }, (_, index) => {
  const spreads = [
    [0.04, 0.04, 0.04],
    [0.01, 3, 3],
    [0.01, 3, 3],
    [3, 3, 3],
  ][index % 4];
  const position = spreads.map((spread, axis) => spread * normal() + (index % 4 && axis === 0 ? 0.4 : 0));
  return particleAt(
    position.map((x) => x - Math.floor(x)),
    1 / 6000,
  );
});

/** Half of them fly through the other half in the middle of a step. */
const STREAM = CLUSTER.slice(0, 3000).map((particle, index) =>
  index % 2
    ? particle
    : { ...particle, position: particle.position.map((x) => x + 1000), velocity: [-1e4, -1e4, -1e4] },
);

/** Twenty in each of 8³ cubes, so that most leaves are small and there are many cells. */
const UNIFORM = Array.from({ length: 10_240 }, () =>
  particleAt(
    [0, 1, 2].map(() => Math.abs(100 * normal()) % 1),
    1e-4,
  ),
);

/** A group of targets spans both, so single precision alone would blur the cells beside its far ones. */
const FAR_CLUMPS = Array.from({ length: 5000 }, (_, index) => {
  const centre = index % 5 < 2 ? [1e7, 3e6, 0] : [0, 0, 0];
  return particleAt(
    centre.map((x) => x + normal()),
    1 / 5000,
    { softening: 0.002 },
  );
});

const SETS = {
  cluster: { list: CLUSTER },
  // On four ranks, each sends more cells than its own arrays have room for.
  everyCellOpened: { list: softened(UNIFORM, 0.001), theta: 0, precision: 'double' },
  fewerThanRanks: { list: CLUSTER.slice(0, 3) },
  lone: { list: CLUSTER.slice(0, 1) },
  inOnePlace: { list: [...CLUSTER.slice(0, 100), ...Array(900).fill({ ...CLUSTER[100], softening: 0 })] },
  outlier: { list: [...CLUSTER.slice(0, 3000), { ...CLUSTER[0], position: [1e8, 0, 0] }] },
  farClumps: { list: FAR_CLUMPS },
  tracers: {
    list: CLUSTER.slice(0, 2000).map((one) => ({ ...one, mass: one.position[0] > 0 ? 0 : one.mass })),
  },
  direct: { list: CLUSTER, method: 'direct' },
  directFew: { list: CLUSTER.slice(0, 3), method: 'direct' },
  treepm: { list: BOXED, method: 'treepm', box: 1, grid: 25 },
  ewald: { list: BOXED.slice(0, 300), method: 'direct', box: 1 },
};
const CASES = {
  ...Object.fromEntries(
    Object.entries(SETS).map(([name, { list, ...rest }]) => [name, { batch: batchOf(list), ...rest }]),
  ),
  streaming: { batch: batchOf(STREAM), stumbles: false },
  smooth: { batch: batchOf(CLUSTER.slice(0, 1000)), stumbles: false },
  stumbling: { batch: batchOf(CLUSTER.slice(0, 1000)), stumbles: true },
};

/** Against the plain sum, on evenly spaced particles. */
function errorsOf(name: string, forces: number[][], sample = 100) {
  const { list, box } = SETS[name];
  const targets = [...list.keys()].filter((index) => index % (Math.ceil(list.length / sample) | 1) === 0);
  const exact = targets.map((target) => plainForce(list, target, { kernel: 'spline', box }));
  return {
    accelerations: targets.map((target, k) => accelerationError(forces[target], exact[k])),
    potential: Math.max(...targets.map((target, k) => Math.abs(forces[target][3] - exact[k][3]))),
  };
}

let alone;

describe.each(COUNTS)('gravity on %i ranks', SLOW, (ranks) => {
  let found;
  beforeAll(async () => {
    alone ??= await onRanks(1, PROGRAM, CASES);
    found = await onRanks(ranks, PROGRAM, CASES);
  }, 600_000);
  const besideOneRank = (name: string) =>
    found[name].forces.map((force, index) => accelerationError(force, alone[name].forces[index]));

  it.each(['cluster', 'outlier', 'farClumps', 'tracers', 'inOnePlace'])(
    'has the tree’s accuracy: %s',
    (name) => {
      const { accelerations, potential } = errorsOf(name, found[name].forces);
      expect(percentile(accelerations, 0.99)).toBeLessThan(1e-3);
      expect(potential).toBeLessThan(2e-4);
      expect(percentile(besideOneRank(name), 0.99)).toBeLessThan(1e-3);
      expect(Math.max(...besideOneRank(name))).toBeLessThan(1e-2);
      expect(found[name].shares[1].interactions).toBeLessThan(1.3 * alone[name].shares[1].interactions);
    },
  );

  it.each(['fewerThanRanks', 'lone', 'direct', 'directFew'])('sums every pair once: %s', (name) => {
    const { accelerations, potential } = errorsOf(name, found[name].forces, 20);
    expect(Math.max(...accelerations, ...besideOneRank(name))).toBeLessThan(2e-5);
    expect(potential).toBeLessThan(2e-6);
  });

  it('loses no particle on the way where every cell is opened', () => {
    const { accelerations } = errorsOf('everyCellOpened', found.everyCellOpened.forces, 10);
    expect(Math.max(...accelerations, ...besideOneRank('everyCellOpened'))).toBeLessThan(1e-10);
  });

  it('agrees with Ewald’s sum in a periodic box, and has one rank’s mesh forces to the bit', () => {
    expect(found.treepm.longRange).toEqual(alone.treepm.longRange);
    expect(percentile(besideOneRank('treepm'), 0.99)).toBeLessThan(2e-3);
    expect(Math.max(...errorsOf('treepm', found.treepm.forces, 4).accelerations)).toBeLessThan(5e-3);
    expect(Math.max(...errorsOf('ewald', found.ewald.forces, 8).accelerations)).toBeLessThan(1e-4);
    expect(Math.max(...besideOneRank('ewald'))).toBeLessThan(2e-5);
  });

  it('starts with equal numbers of particles, and then evens out their work', () => {
    const spread = (values: number[]) => (ranks * Math.max(...values)) / values.reduce((a, b) => a + b);
    const [first, second] = found.treepm.shares;
    expect(spread(first.counts)).toBeLessThan(1.01);
    expect(spread(second.work) - 1).toBeLessThan((spread(first.work) - 1) / 2);
    expect(spread(second.counts)).toBeLessThan(1.35);
    expect(spread(found.inOnePlace.shares[0].counts)).toBeLessThan(1.01);
  });

  it.each(['cluster', 'direct', 'treepm'])('takes the memory that it estimates: %s', (name) => {
    const { list, method = 'tree', grid } = SETS[name];
    const options = { method, precision: 'single', grid, softeningsDiffer: !grid } as const;
    const needs = [particleMemory(list.length, ranks), Gravity.memory(list.length, options, ranks)];
    expect(found[name].bytes / (needs[0].totalBytes + needs[1].totalBytes)).toBeCloseTo(1, 1);
  });

  it('cuts the domains again where a substep overfills one', () => {
    const misses = found.streaming.map((x, at) => Math.abs(x - alone.streaming[at]));
    expect(percentile(misses, 0.99)).toBeLessThan(1e-4);
  });

  it('leaves no trace of a step that fails', () => {
    expect(found.stumbling).toEqual(found.smooth);
  });
});
