/** Displacements and stresses, against exact solutions and published values. */
import { expect, it } from 'vitest';
import { onNativeBackends, roundoff } from '../../support/devices.js';
import { MemorySink } from '../../support/jobs.js';
import { decodePng } from '../../support/png.js';
import {
  arraysOf,
  box,
  distorted,
  example,
  mappedBox,
  relativeError,
  runStatic,
  STEEL,
} from '../../support/structures.js';

const { young: E, poisson: ν } = STEEL;
const fieldsOf = ({ sink }) => arraysOf(sink.files.get('structure.vtu'));

/** Hooke's law, solved for the stress. In plane stress, εzz is what makes σzz zero. */
function stressOf(gradient: number[][], plane?: string): number[] {
  const ε = (i: number, j: number) => ((gradient[i]?.[j] ?? 0) + (gradient[j]?.[i] ?? 0)) / 2;
  const normal = [ε(0, 0), ε(1, 1), plane === 'stress' ? (-ν / (1 - ν)) * (ε(0, 0) + ε(1, 1)) : ε(2, 2)];
  const mean = (ν / (1 - 2 * ν)) * (normal[0] + normal[1] + normal[2]);
  return [...normal.map((part) => part + mean), ε(0, 1), ε(1, 2), ε(2, 0)].map(
    (part) => (E / (1 + ν)) * part,
  );
}

await onNativeBackends('a loaded body', (device) => {
  const EXACT = 2000 * roundoff(device, 'double');

  it.each(
    ['stress', 'strain', undefined].flatMap((plane) => [
      { plane, order: 1, shape: 'straight' },
      { plane, order: 2, shape: 'straight' },
      { plane, order: 2, shape: 'curved' },
    ]),
  )(
    'passes the patch test with $shape elements of order $order, plane $plane',
    async ({ plane, order, shape }) => {
      const cells = plane ? [3, 3] : [2, 2, 2];
      const gradient = [
        [1e-3, 2e-3, -4e-4],
        [-5e-4, 3e-3, 7e-4],
        [6e-4, 1e-3, -2e-3],
      ]
        .slice(0, cells.length)
        .map((row) => row.slice(0, cells.length));
      const displacement = gradient.map(
        (row) => `1e-3 + ${row.map((slope, j) => `${slope}*${'xyz'[j]}`).join(' + ')}`,
      );
      const mesh = mappedBox(cells, shape === 'curved' ? 2 : 1, distorted);
      const probe = cells.map(() => 0.4);
      const outcome = await runStatic(device, {
        mesh,
        order,
        plane,
        supports: [{ where: '1', displacement }],
        probes: [probe],
      });

      const exactAt = (point) =>
        gradient.map((row) => row.reduce((sum, slope, j) => sum + slope * point[j], 1e-3));
      const { Points, displacement: found, stress } = fieldsOf(outcome);
      expect(outcome.result.unknowns).toBeGreaterThan(0);
      expect(outcome.result.mesh.curved).toBe(shape === 'curved');
      expect(
        relativeError(
          found.map((row) => row.slice(0, cells.length)),
          Points.map(exactAt),
        ),
      ).toBeLessThan(EXACT);
      expect(
        relativeError(
          stress,
          Points.map(() => stressOf(gradient, plane)),
        ),
      ).toBeLessThan(EXACT);
      expect(relativeError(outcome.result.probes[0].displacement, exactAt(probe))).toBeLessThan(EXACT);
    },
  );

  it.each([[[3, 3]], [[2, 2, 2]]])(
    'makes a uniform pressure on curved facets a uniform stress, in %j',
    async (cells) => {
      const corner = (axis: number) => cells.map((_, other) => Number(other === axis));
      const supports = cells.map((_, k) => ({
        at: distorted(corner(k - 1)),
        fix: ['x', 'y', 'z'].slice(k, cells.length),
      }));
      const outcome = await runStatic(device, {
        mesh: mappedBox(cells, 2, distorted),
        supports,
        loads: [{ where: '1', pressure: 1e6 }],
      });
      const { stress } = fieldsOf(outcome);
      const uniform = [-1e6, -1e6, cells.length === 3 ? -1e6 : 0, 0, 0, 0];
      expect(
        relativeError(
          stress,
          stress.map(() => uniform),
        ),
      ).toBeLessThan(100 * EXACT);
    },
  );

  it.each([1e-9, 1, 1e9])('bends a beam of size %d exactly, with quadratic elements', async (size) => {
    const moment = { group: 'xmax', traction: [`1e6 * y / ${size}`, 0, 0] };
    const { result } = await runStatic(device, {
      mesh: { box: { min: [0, -size, -size], max: [8 * size, size, size], cells: [2, 2, 2] } },
      supports: [{ group: 'xmin', fix: ['x'] }, { at: [0, 0, 0] }, { at: [0, size, 0], fix: ['z'] }],
      loads: [moment],
      probes: [[7 * size, 0.6 * size, 0]],
    });
    const strain = 1e6 / E;
    const displacement = [7 * 0.6, -(49 + ν * 0.36) / 2, 0].map((part) => strain * size * part);
    expect(relativeError(result.probes[0].displacement, displacement)).toBeLessThan(100 * EXACT);
    expect(relativeError(result.probes[0].stress, [6e5, 0, 0, 0, 0, 0])).toBeLessThan(100 * EXACT);
    expect(relativeError(result.reactions[0].moment, [0, 0, (4 / 3) * 1e6 * size ** 3])).toBeLessThan(
      100 * EXACT,
    );
    expect(relativeError(result.strainEnergy, (16 / 3) * 1e6 * strain * size ** 3)).toBeLessThan(100 * EXACT);
    expect(relativeError(result.maxVonMises.value, 1e6)).toBeLessThan(100 * EXACT);
  });

  it('hangs a bar by its weight', async () => {
    const { result } = await runStatic(device, {
      mesh: box([1, 10], [2, 3]),
      thickness: 0.2,
      material: { ...STEEL, poisson: 0 },
      supports: [{ name: 'hook', group: 'ymax' }],
      gravity: [0, -10],
      probes: [[0.3, 4]],
    });
    expect(relativeError(result.probes[0].displacement, [0, (-8e4 * (100 - 16)) / (2 * E)])).toBeLessThan(
      EXACT,
    );
    expect(relativeError(result.probes[0].stress, [0, 32e4, 0, 0, 0, 0])).toBeLessThan(10 * EXACT);
    const [{ name, force, moment }] = result.reactions;
    expect(name).toBe('hook');
    expect(relativeError([force, moment, result.load.force], [0, 16e4, 8e4, 0, -16e4])).toBeLessThan(
      10 * EXACT,
    );
  });

  it.each([1, 2])('keeps the jump of stress between two materials, at order %i', async (order) => {
    const outcome = await runStatic(device, {
      mesh: box([2, 1], [4, 4]),
      order,
      materials: [{ where: 'y > 0.5', young: E / 4, poisson: ν }],
      supports: [
        { group: 'xmin', fix: ['x'] },
        { at: [0, 0] },
        { group: 'xmax', displacement: [2e-3, null] },
      ],
      probes: [
        [1, 0.499],
        [1, 0.501],
      ],
    });
    const { probes, reactions } = outcome.result;
    expect(
      relativeError(
        probes.map(({ stress }) => stress[0]),
        [2e8, 5e7],
      ),
    ).toBeLessThan(EXACT);
    expect(
      relativeError(
        reactions.map(({ force }) => force),
        [-1.25e8, 0, 0, 0, 1.25e8, 0],
      ),
    ).toBeLessThan(EXACT);
    const { connectivity, material, vonMises } = fieldsOf(outcome);
    const expected = connectivity.map((_, at) => [5e7, 2e8][material[Math.floor(at / (3 * order))][0]]);
    expect(
      relativeError(
        connectivity.map(([node]) => vonMises[node]),
        expected,
      ),
    ).toBeLessThan(EXACT);
  });

  it('obeys reciprocity with forces at points that are no nodes', async () => {
    const mesh = mappedBox([3, 3], 2, distorted);
    const [a, b] = [
      [0.81, 0.33],
      [0.47, 0.72],
    ];
    const response = async (at, force, probe) => {
      const { result } = await runStatic(device, {
        mesh,
        supports: [{ where: 'x < 0.1' }],
        loads: [{ at, force }],
        probes: [probe],
      });
      return result;
    };
    const [first, second] = [await response(a, [0, 1], b), await response(b, [1, 0], a)];
    expect(relativeError(first.probes[0].displacement[0], second.probes[0].displacement[1])).toBeLessThan(
      100 * EXACT,
    );
    expect(relativeError(first.reactions[0].moment, [-0.81])).toBeLessThan(100 * EXACT);
  });

  it('finds the stress of NAFEMS LE1', async () => {
    const { result, sink } = await runStatic(device, example('elliptic-membrane'));
    expect(Math.abs(result.probes[0].stress[1] / 92.7e6 - 1)).toBeLessThan(0.005);
    expect(relativeError(result.load.force, [2.75e6, 3.25e6])).toBeLessThan(EXACT);
    expect(sink.messages).toEqual([]);
  });

  it('finds the stress of NAFEMS LE10, and draws its top', async () => {
    const { result, sink } = await runStatic(device, example('thick-plate'), new MemorySink());
    expect(Math.abs(result.probes[0].stress[1] / -5.38e6 - 1)).toBeLessThan(0.02);
    expect(result.reactions[3].force[2] / (1e6 * (Math.PI / 4) * (3.25 * 2.75 - 2))).toBeCloseTo(1, 4);
    expect(decodePng(sink.files.get('displacement.png')).width).toBe(768);
  });
});
