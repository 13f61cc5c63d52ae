import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { fileSource } from '../../../src/io/byte-source.js';
import { openSnapshot } from '../../../src/nbody/formats/open-snapshot.js';
import { DirectSum } from '../../../src/nbody/gravity/direct.js';
import { frameFinder } from '../../../src/nbody/gravity/frame.js';
import { Law } from '../../../src/nbody/gravity/law.js';
import { outputTo } from '../../../src/nbody/gravity/solver.js';
import { upload } from '../../../src/nbody/transfer.js';
import { onEachBackend } from '../../support/devices.js';
import { accelerationError, cluster, deviceForces, forceErrors, particleAt } from '../../support/nbody.js';
import { hasReferenceData, referenceFile } from '../../support/reference-data.js';

const TOLERANCE = { single: 1e-5, double: 1e-11 };
const table = (name: string) => JSON.parse(readFileSync(referenceFile(`tables/${name}.json`), 'utf8'));

await onEachBackend('direct summation', (device) => {
  it.each(['single', 'double'])(
    'agrees with the plain sum under splines that differ, in %s',
    async (precision) => {
      const particles = cluster(300).map((one, index) => ({ ...one, softening: [0, 0.01, 0.04][index % 3] }));
      particles[7].position = particles[8].position;
      const errors = await forceErrors(
        device,
        particles,
        { method: 'direct', precision, kernel: 'spline' },
        50,
      );
      expect(Math.max(errors.max, errors.potential)).toBeLessThan(TOLERANCE[precision]);
      expect(errors.interactions).toEqual({ particles: 300 ** 2, cells: 0 });
    },
  );
});

await onEachBackend(
  'direct summation',
  (device) => {
    it('leaves out each particle’s own field where most tiles take the quick path', async () => {
      const errors = await forceErrors(device, cluster(5003), { method: 'direct', length: 1e-3 });
      expect(Math.max(errors.p99, errors.potential)).toBeLessThan(TOLERANCE.single);
    });

    it('keeps the digits of a close pair that is far from the rest', async () => {
      const pair = [particleAt([1e4, 0, 0]), particleAt([1e4 + 1e-3, 0, 0])];
      const { max } = await forceErrors(device, [...cluster(20), ...pair], { method: 'direct' });
      expect(max).toBeLessThan(TOLERANCE.single);
    });

    it('keeps the digits of many particles in two distant clumps', async () => {
      const particles = cluster(5003).map((one, index) =>
        particleAt(
          one.position.map((x) => x + (index % 3 ? 0 : 1e4)),
          one.mass,
        ),
      );
      expect((await forceErrors(device, particles, { method: 'direct', length: 1e-3 })).p99).toBeLessThan(
        TOLERANCE.single,
      );
    });

    it('sums over the images of a periodic box as Ewald does', async () => {
      const particles = cluster(40).map((one) => particleAt(one.position, one.mass));
      const errors = await forceErrors(
        device,
        particles,
        { method: 'direct', precision: 'double', box: 1 },
        10,
      );
      expect(Math.max(errors.max, errors.absolutePotential)).toBeLessThan(2e-5);
    });

    it.skipIf(!hasReferenceData)('has the tabulated periodic field of a point mass', async () => {
      const { rows, potential_plus_1_over_r_at_origin: madelung } = table('ewald');
      const source = [0.3, 0.9, 0.05];
      const tracers = rows.map(({ d }) =>
        particleAt(
          source.map((x, axis) => x + d[axis]),
          0,
        ),
      );
      const options = { method: 'direct', precision: 'double', box: 1 };
      const { forces } = await deviceForces(device, [...tracers, particleAt(source)], options);
      rows.forEach(({ acceleration, potential }, row) =>
        [...acceleration, potential].forEach((exact, k) =>
          expect(Math.abs(forces[row][k] - exact)).toBeLessThan(2e-4),
        ),
      );
      expect(forces.at(-1)[3]).toBeCloseTo(madelung, 4);
    });

    it.skipIf(!hasReferenceData).each([
      ['direct_galaxy', 0, 'plummer', () => 0.4],
      ['direct_galaxy', 1, 'spline', (index) => (index < 40000 ? 1 : 0.4)],
      ['direct_king_soft', 0, 'plummer', () => 0.05],
      ['direct_king_soft', 1, 'spline', (_, own) => own],
    ])('has the accelerations of %s, case %i', async (name, number, kernel, lengthOf) => {
      const { file, cases } = table(name);
      const { G, particles: rows } = cases[number];
      await device.scope(async () => {
        const snapshot = await openSnapshot([await fileSource(referenceFile(file))]);
        const { particles, softenings } = await upload(device, snapshot, { velocityFactor: 1 });
        const { count } = particles;
        const each = Array.from({ length: count }, (_, index) => lengthOf(index, softenings?.[index]));
        const softening = {
          kernel,
          length: each[0],
          lengths: number ? device.array('f64', count).write(each) : undefined,
        };
        const list = device.array('u32', rows.length).write(rows.map(({ index }) => index));
        const [forces, frame] = [
          device.array('f64', 4 * rows.length),
          await frameFinder(device, particles)(),
        ];

        for (const precision of ['single', 'double'] as const) {
          const pairs = new DirectSum(device, new Law(kernel, precision), softening, {
            count,
            mostTargets: rows.length,
          });
          await pairs.sum(particles, frame, outputTo(forces, G, particles, frame.unit), {
            list,
            size: rows.length,
            packed: true,
          });
          const found = await forces.read();
          rows.forEach(({ acceleration, potential }, row) => {
            expect(accelerationError([...found.subarray(4 * row, 4 * row + 3)], acceleration)).toBeLessThan(
              TOLERANCE[precision],
            );
            expect(Math.abs(found[4 * row + 3] / potential - 1)).toBeLessThan(TOLERANCE[precision]);
          });
        }
      });
    });
  },
  ['cpu', 'cuda'],
);
