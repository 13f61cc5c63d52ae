import { expect, it, vi } from 'vitest';
import { ForceCheck } from '../../../src/nbody/gravity/force-error.js';
import { Law } from '../../../src/nbody/gravity/law.js';
import { outputTo } from '../../../src/nbody/gravity/solver.js';
import { cubeFinder } from '../../../src/nbody/tree/cube.js';
import { Curve } from '../../../src/nbody/tree/curve.js';
import { TreeSolver } from '../../../src/nbody/tree/tree.js';
import { onEachBackend } from '../../support/devices.js';
import {
  accelerationError,
  cluster,
  deviceForces,
  forceErrors,
  gravityOf,
  particleAt,
} from '../../support/nbody.js';
import { alsoCompileForCuda } from '../../support/nvcc.js';

const moved = (particles, move: (x: number, axis: number) => number) =>
  particles.map((one) => ({ ...one, position: one.position.map(move) }));

const lattice = (side: number) =>
  Array.from({ length: side ** 3 }, (_, site) =>
    particleAt([1, side, side ** 2].map((stride) => Math.floor(site / stride) % side)),
  );

await onEachBackend('the tree', (device) => {
  it('is within 1e-3 at θ = 0.5, and feels each particle once at θ = 0', async () => {
    const particles = cluster(2000);
    const usual = await forceErrors(device, particles);
    expect(Math.max(usual.p99, usual.potential)).toBeLessThan(1e-3);
    expect(usual.interactions.cells).toBeGreaterThan(0);
    const opened = await forceErrors(device, particles.slice(0, 700), { theta: 0 });
    expect(Math.max(opened.max, opened.potential)).toBeLessThan(1e-5);
    expect(opened.interactions).toEqual({ particles: 700 ** 2, cells: 0 });
  });

  it.each([
    ['one particle', () => [particleAt([3, 4, 5])], 0],
    [
      'two in one place, unsoftened',
      () => [particleAt([1, 1, 1]), particleAt([1, 1, 1]), particleAt([2, 1, 1])],
      0,
    ],
    [
      'a hundred in one place',
      () => [...cluster(200), ...Array(100).fill(particleAt([0.1, 0, 0], 0.01))],
      0.05,
    ],
    ['an outlier among a few', () => [...cluster(12), particleAt([-1e7, 0, 1e6], 0.1)], 0],
    ['an outlier that leads its group', () => [particleAt([-1e17, -1e17, -1e17], 1e-3), ...cluster(100)], 0],
    ['a system far from the origin', () => moved(cluster(300), (x) => x + 1e7), 0],
    [
      'centimetres and grams',
      () => moved(cluster(300), (x) => x * 3e21).map((one) => ({ ...one, mass: one.mass * 2e44 })),
      0,
    ],
    ['massless tracers', () => cluster(300).map((one, index) => ({ ...one, mass: index % 10 ? 0 : 1 })), 0],
    ['particles on a line', () => moved(cluster(300), (x, axis) => (axis ? 0 : x)), 0.1],
  ])('is right for %s', async (_, make, length) => {
    const errors = await forceErrors(device, make(), { length, theta: 0.2 });
    expect(Math.max(errors.max, errors.potential)).toBeLessThan(1e-3);
  });

  it('gives only the active particles their forces', async () => {
    const list = cluster(500);
    const { forces } = await deviceForces(device, list, { theta: 0 });
    await device.scope(async () => {
      const { gravity } = await gravityOf(device, list, { theta: 0 });
      const rungs = device.array('u32', list.length).write(list.map((_, index) => index % 7));
      await gravity.updateShortRange({ rungs, from: 5 });
      const found = await gravity.shortRange.read();
      list.forEach((_, index) =>
        expect(found[4 * index + 3]).toBeCloseTo(index % 7 >= 5 ? forces[index][3] : 0, 4),
      );
    });
  });

  it('with a mesh is within 1% of Ewald, across the faces of the box', async () => {
    const errors = await forceErrors(
      device,
      moved(cluster(400), (x) => x / 12),
      { method: 'treepm', box: 1 },
      12,
    );
    expect(errors.rms).toBeLessThan(0.01);
    expect(errors.absolutePotential).toBeLessThan(0.01);
  });
});

await onEachBackend(
  'the tree',
  (device, name) => {
    it('has errors that fall at least as θ³', async () => {
      const particles = cluster(20_000);
      const [coarse, fine] = [
        await forceErrors(device, particles, { theta: 0.8 }, 60),
        await forceErrors(device, particles, { theta: 0.4 }, 60),
      ];
      expect(coarse.p50 / fine.p50).toBeGreaterThan(8);
    });

    it.each(['plummer', 'spline'])(
      'keeps its accuracy with %s softenings that differ, and measures it',
      async (kernel) => {
        const lengths = kernel === 'plummer' ? [0.01, 0.1, 0.3] : [0.001, 0.01, 0.03];
        const list = cluster(6000).map((one, index) => ({
          ...one,
          softening: lengths[one.position[0] > 0 ? index % 3 : 1],
        }));
        const errors = await forceErrors(device, list, { kernel }, 100);
        expect(Math.max(errors.p99, errors.potential)).toBeLessThan(1e-3);
        await device.scope(async () => {
          const { particles, gravity } = await gravityOf(device, list, { kernel });
          await gravity.updateShortRange();
          const measured = await new ForceCheck(device, particles, gravity).measure();
          expect(Math.abs(Math.log(measured.p50 / errors.p50))).toBeLessThan(0.3);
        });
      },
    );

    it('does no more work for an outlier a billion times further out', async () => {
      const particles = cluster(20_000);
      const work = ({ interactions }) => interactions.particles + interactions.cells;
      const errors = await forceErrors(device, [...particles, particleAt([1e9, -1e9, 0])], {}, 50);
      expect(errors.p99).toBeLessThan(2e-3);
      expect(work(errors)).toBeLessThan(1.3 * work(await deviceForces(device, particles)));
    });

    it('keeps the digits of a group that holds an outlier, in double', async () => {
      const particles = [...cluster(100), particleAt([-1e15, -1e15, -1e15])];
      expect((await forceErrors(device, particles, { precision: 'double', theta: 0 })).max).toBeLessThan(
        1e-11,
      );
    });

    it('makes its leaves larger where the cells would not fit', async () => {
      // Each level of each nest sheds seven particles, one to a leaf.
      const nest = (corner: number[]) =>
        Array.from({ length: 14 }, (_, level) =>
          lattice(2)
            .slice(1)
            .map(({ position }) =>
              particleAt(position.map((x, axis) => corner[axis] + (x + 0.5) * 2 ** -(level + 1))),
            ),
        ).flat();
      const particles = [
        ...lattice(4).flatMap(({ position }) => nest(position)),
        particleAt([0, 0, 0]),
        particleAt([4, 4, 4]),
      ];
      const errors = await forceErrors(device, particles, { theta: 0.2 });
      expect(Math.max(errors.p99, errors.potential)).toBeLessThan(1e-3);
    });

    it('is as exact as its quadrupoles about a dominant mass', async () => {
      const star = [0, 1, 2].map((k) => particleAt([0.01 * k, 0, 0], k ? 1e-9 : 1));
      const disc = Array.from({ length: 20_000 }, (_, k) => {
        const [radius, angle] = [1 + k / 20_000, 2.399963 * k];
        return particleAt([radius * Math.cos(angle), radius * Math.sin(angle), 0], 1e-12);
      });
      expect((await forceErrors(device, [...star, ...disc], { theta: 0.7 })).max).toBeLessThan(2e-5);
    });

    it('leaves out of a substep’s tree only what no active particle feels', async () => {
      const list = moved(cluster(3000), (x) => x / 5);
      // Active ones lie about a corner of the box, and in one other place.
      const isActive = list.map(({ position }, index) => index === 7 || Math.hypot(...position) < 0.03);
      const options = { method: 'treepm', box: 1, grid: 64, theta: 0 };
      await device.scope(async () => {
        const { gravity } = await gravityOf(device, list, options);
        await gravity.updateShortRange();
        const exact = await gravity.shortRange.read();
        gravity.shortRange.clear();
        const rungs = device.array('u32', list.length).write(isActive.map(Number));
        const sort = vi.spyOn(Curve.prototype, 'sort');
        await gravity.updateShortRange({ rungs, from: 1 });
        expect(sort.mock.lastCall[0].count).toBeLessThan(0.8 * list.length);
        sort.mockRestore();

        const found = await gravity.shortRange.read();
        const errors = isActive.map((is, item) =>
          is
            ? accelerationError(found.subarray(4 * item), exact.subarray(4 * item))
            : Math.abs(found[4 * item]),
        );
        expect(Math.max(...errors)).toBeLessThan(1e-5);
        expect(await gravity.updateShortRange({ rungs, from: 2 })).toEqual({ particles: 0, cells: 0 });
      });
    });

    it('adds the forces and the work of a foreign tree, and never opens a pruned cell', async () => {
      const [own, others] = [cluster(300), cluster(500, 2)];
      const { forces: exact } = await deviceForces(device, [...own, ...others], { theta: 0 });
      await device.scope(async () => {
        const frame = { origin: [0, 0, 0], unit: 1 };
        async function built(list) {
          const { particles, gravity } = await gravityOf(device, list);
          const { softening } = gravity.options;
          const solver = new TreeSolver(device, new Law('plummer', 'single'), softening, list.length, 0);
          const tree = await solver.build(particles, frame, await cubeFinder(device)(particles, frame));
          return { solver, tree, output: outputTo(gravity.shortRange, 1, particles, 1) };
        }
        const [{ solver, output }, host] = [await built(own), await built(others)];
        const work = device.array('u32', own.length);
        await solver.walk(frame, output, { work });
        const { potentialUnit, accelerationUnit } = host.output;
        await solver.walk(
          frame,
          { ...output, potentialUnit, accelerationUnit },
          { foreign: host.tree, work },
        );

        const found = await output.forces.read();
        const errors = own.map((_, item) => accelerationError(found.subarray(4 * item), exact[item]));
        expect(Math.max(...errors)).toBeLessThan(1e-5);
        expect(Math.min(...(await work.read()))).toBeGreaterThanOrEqual(800);

        host.tree.cells.spans.write([0], 1);
        await solver.walk(frame, output, { foreign: host.tree });
        expect(await solver.interactions()).toEqual({ particles: 300 * 800, cells: 300 });
      });
    });

    it('orders a lattice so that each particle is beside the one before', async () => {
      const list = lattice(16);
      await device.scope(async () => {
        const { particles } = await gravityOf(device, list);
        // The lattice straddles the two words of the keys.
        const cube = { x: -0.5, y: -0.5, z: -0.5, side: 2 ** 12 };
        const curve = new Curve(device, list.length, 'single', undefined);
        curve.sort(particles, { origin: [0, 0, 0], unit: 1 }, cube, 2);
        const path = [...(await curve.order.read())].map((index) => list[index].position);
        const strides = path
          .slice(1)
          .map((here, k) => Math.hypot(...here.map((x, axis) => x - path[k][axis])));
        expect(new Set(strides)).toEqual(new Set([1]));
      });
    });

    if (name === 'cpu') alsoCompileForCuda(device);
  },
  ['cpu', 'cuda'],
);
