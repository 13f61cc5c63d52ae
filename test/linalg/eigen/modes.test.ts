import { describe, expect, it } from 'vitest';
import { together } from '../../../src/compute/description.js';
import { analyse } from '../../../src/linalg/direct/analysis.js';
import { scheduleFor } from '../../../src/linalg/direct/schedule.js';
import { symmetricEigenpairs } from '../../../src/linalg/eigen/dense.js';
import { lowestModes, modesMemory } from '../../../src/linalg/eigen/modes.js';
import { Pencil } from '../../../src/linalg/eigen/pencil.js';
import { Triplets } from '../../../src/linalg/formats/triplets.js';
import { norm, plus, scaled, times } from '../../../src/linalg/host/matrices.js';
import { onEachBackend, onNativeBackends, roundoff } from '../../support/devices.js';
import { peakBytesOf } from '../../support/memory.js';
import { seededNormals } from '../../support/seeded-normals.js';
import { isThorough } from '../../support/thorough.js';

const indices = (count: number) => Array.from({ length: count }, (_, index) => index);
const dot = (x: Float64Array, y: Float64Array) => x.reduce((sum, value, at) => sum + value * y[at], 0);
const ascending = (values: number[]) => values.toSorted((a, b) => a - b);

/** Entries are [row, column, stiffness, mass], and `spectrum` is exact. */
interface Problem {
  entries: number[][];
  spectrum: number[];
}

/** A bar of linear elements with their consistent mass, free or held at both ends. */
function bar(elements: number, ends: 'free' | 'held'): Problem {
  const [first, nodes] = ends === 'free' ? [0, elements + 1] : [1, elements - 1];
  const entries = indices(elements)
    .flatMap((e) => indices(4).map((k) => [e + (k >> 1) - first, e + (k & 1) - first]))
    .filter((pair) => pair.every((node) => node >= 0 && node < nodes))
    .map(([i, j]) => (i === j ? [i, j, 1, 1 / 3] : [i, j, -1, 1 / 6]));
  const angles = indices(nodes).map((k) => (Math.PI * (k + first)) / elements);
  return { entries, spectrum: angles.map((t) => (12 * Math.sin(t / 2) ** 2) / (2 + Math.cos(t))) };
}

/** On the tensor product of two meshes, where the eigenvalues add. */
function product(a: Problem, b: Problem): Problem {
  const n = b.spectrum.length;
  return {
    entries: a.entries.flatMap(([i, j, k, m]) =>
      b.entries.map(([p, q, kb, mb]) => [i * n + p, j * n + q, k * mb + m * kb, m * mb]),
    ),
    spectrum: ascending(a.spectrum.flatMap((x) => b.spectrum.map((y) => x + y))),
  };
}

const diagonal = (spectrum: number[]): Problem => ({
  entries: spectrum.map((value, i) => [i, i, value, 1]),
  spectrum,
});
const copies = (count: number, problem: Problem) => product(diagonal(Array(count).fill(0)), problem);

/** A simply supported beam by finite differences, whose eigenvalues span n⁴. */
function beam(n: number): Problem {
  const stencil = (i: number, j: number) => [i === 0 || i === n - 1 ? 5 : 6, -4, 1][Math.abs(i - j)];
  return {
    entries: indices(n).flatMap((i) =>
      [i - 2, i - 1, i, i + 1, i + 2]
        .filter((j) => j >= 0 && j < n)
        .map((j) => [i, j, stencil(i, j), +(i === j)]),
    ),
    spectrum: indices(n).map((k) => 16 * Math.sin((Math.PI * (k + 1)) / (2 * n + 2)) ** 4),
  };
}

function matricesOf({ entries, spectrum: { length } }: Problem) {
  return [2, 3].map((place) => {
    const triplets = new Triplets(entries.length, false);
    for (const entry of entries) triplets.add(entry[0], entry[1], entry[place], 0);
    return triplets.compress(length, length);
  });
}

describe('the eigenpairs of a small matrix', () => {
  const normal = seededNormals(3);
  it.each([
    ['random', () => normal()],
    ['of rank one', () => 1],
    ['zero', () => 0],
    ['graded', (i, j) => normal() * 10 ** (-(i + j) / 3)],
    ['with a zero diagonal', (i, j) => +(i === j + 1)],
  ])('are orthonormal and exact to rounding: %s', (_, draw) => {
    const lower = indices(31).map((i) => indices(i + 1).map((j) => draw(i, j)));
    const rows = indices(31).map((i) => Float64Array.from(indices(31), (j) => lower[i][j] ?? lower[j][i]));
    const pairs = symmetricEigenpairs(31, (i, j) => lower[i][j]);
    for (const { value, vector } of pairs) {
      expect(norm(vector.map((entry, i) => dot(rows[i], vector) - value * entry))).toBeLessThan(1e-13);
      expect(
        norm(Float64Array.from(pairs, (other) => dot(other.vector, vector) - +(other.vector === vector))),
      ).toBeLessThan(1e-14);
    }
  });
});

await onEachBackend('the square of a vector in the mass', (device) => {
  it.each([1, 1e-8, 1e-15])('has all its digits at a size of %d', async (size) => {
    const [K, M] = matricesOf(bar(40, 'free'));
    const pencil = await Pencil.upload(device, K, M, analyse(K, 'ldlt'));
    const w = Float64Array.from(indices(K.rows), (k) => size * Math.sin(k));
    const square = await pencil.massSquare(device.array('f64', K.rows), device.array('f64', K.rows).write(w));
    expect(Math.abs((square * pencil.units.M) / dot(w, times(M, w)) - 1)).toBeLessThan(
      roundoff(device, 'double'),
    );
  });
});

await onNativeBackends('the lowest modes', (device, name) => {
  const rounding = device.info.backend === 'webgpu' ? 1e-13 : 1e-15;

  /** Against the exact spectrum, and by products on the host. */
  async function check(problem: Problem, count: number, shift?: number, below = 0) {
    const [K, M] = matricesOf(problem);
    const modes = await lowestModes(device, K, M, { count, shift });
    const vectors = indices(count).map((k) => modes.vectors.subarray(k * K.rows, (k + 1) * K.rows));
    const largest = problem.spectrum.at(-1);
    expect(modes.below).toBe(below);
    vectors.forEach((phi, k) => {
      const [exact, Mphi] = [problem.spectrum[below + k], times(M, phi)];
      expect(Math.abs(modes.values[k] - exact), `value ${k}`).toBeLessThanOrEqual(
        1e-12 * exact + rounding * largest,
      );
      expect(norm(plus(times(K, phi), -exact, Mphi))).toBeLessThanOrEqual(1e-9 * largest * norm(Mphi));
      expect(modes.residuals[k]).toBeLessThan(1e-9);
      expect(Math.max(...vectors.map((other, j) => Math.abs(dot(other, Mphi) - +(j === k))))).toBeLessThan(
        1e-12,
      );
      expect(Math.max(...phi)).toBeGreaterThan(-0.99999 * Math.min(...phi));
    });
    return modes;
  }

  it.each([1, 2, 10])(
    'finds %i of a membrane, with one factorisation to search and one to prove',
    async (count) => {
      const { factorizations } = await check(product(bar(14, 'held'), bar(14, 'held')), count);
      expect(factorizations).toBe(2);
    },
  );

  it.each([1, 12])('finds %i of a free cube, whose eigenvalues repeat', (count) =>
    check(product(bar(5, 'free'), product(bar(5, 'free'), bar(5, 'free'))), count),
  );

  it.each([13, 30, 45])(
    'finds %i of 20 equal free bodies, which is more copies than a block holds',
    (count) => check(copies(20, bar(12, 'free')), count),
  );

  it('goes back for copies that the inertia shows to be missing', async () => {
    // Rounding brings in no further copies, as they grow no faster than their neighbours.
    const spectrum = [...Array(20).fill(1), ...indices(200).map((k) => 1.1 + k)];
    const { factorizations } = await check(diagonal(spectrum), 21);
    expect(factorizations).toBeGreaterThan(2);
  });

  it('cuts a cluster of zero modes, among which are masses on no spring', async () => {
    const { entries, spectrum } = copies(12, bar(3, 'free'));
    const loose = indices(30).map((k) => [48 + k, 48 + k, 0, 1]);
    const scale = (row: number) => 1 + Math.sin(row) / 2;
    const uneven = entries.map(([i, j, k, m]) => [i, j, k * scale(i) * scale(j), m * scale(i) * scale(j)]);
    for (const count of [2, 5])
      await check({ entries: [...uneven, ...loose], spectrum: [...Array(30).fill(0), ...spectrum] }, count);
  });

  it('needs few solves where every eigenvalue is the same', async () => {
    for (const value of [0, 3])
      expect((await check(diagonal(Array(500).fill(value)), 10)).solves).toBeLessThan(40);
  });

  it('finds those of a slender beam, whose spectrum spans 11 orders of magnitude', () =>
    check(beam(1000), 20));

  it('moves the shift to find many', async () => {
    const { factorizations } = await check(
      product(bar(isThorough ? 40 : 12, 'free'), bar(20, 'held')),
      isThorough ? 400 : 70,
    );
    expect(factorizations).toBeGreaterThan(2);
  });

  it('finds all, or all but one, of a tiny problem', async () => {
    await check(bar(2, 'held'), 1);
    for (const elements of [1, 2, 7, 8, 20]) {
      await check(bar(elements, 'free'), elements + 1);
      await check(bar(elements, 'free'), elements);
    }
  });

  it('starts at a shift, even on an eigenvalue or just above a cluster', async () => {
    const problem = copies(10, bar(15, 'free'));
    const value = problem.spectrum[30];
    await check(problem, 12, 0);
    await check(problem, 12, 1e-10, 10);
    await check(problem, 12, value, 30);
    await check(problem, 12, value * (1 + 1e-8), 40);
    await check(problem, 120, 1.2 * value, 40);
  });

  it('repeats bit for bit, and in any units', async () => {
    const [K, M] = matricesOf(bar(50, 'held'));
    const plain = await lowestModes(device, K, M, { count: 3 });
    const times2To = (A, exponent: number) => ({ ...A, values: scaled(A.values, 2 ** exponent) });
    const other = await lowestModes(device, times2To(K, 300), times2To(M, -200), { count: 3 });
    expect(scaled(other.values, 2 ** -500)).toEqual(plain.values);
    expect(scaled(other.vectors, 2 ** -100)).toEqual(plain.vectors);
  });

  it('says what is wrong with a problem', async () => {
    const [K, M] = matricesOf(bar(9, 'free'));
    const negated = (A) => ({ ...A, values: scaled(A.values, -1) });
    await expect(lowestModes(device, K, M, { count: 11 })).rejects.toThrow('there are only 10');
    await expect(lowestModes(device, K, M, { count: 2, shift: 11.9 })).rejects.toThrow('only 1 lie above');
    await expect(lowestModes(device, K, negated(M), { count: 2 })).rejects.toThrow(
      'unknown 1 has no positive mass',
    );
    await expect(lowestModes(device, negated(K), M, { count: 2 })).rejects.toThrow(
      'not positive semi-definite',
    );
  });

  it.runIf(isThorough && name === 'cpu')(
    'names the cause where the lowest are lost in rounding',
    async () => {
      const spectrum = [...indices(500).map((k) => 1e-22 * (k + 1) ** 4), ...Array(600).fill(1)];
      const [K, M] = matricesOf(diagonal(spectrum));
      await expect(lowestModes(device, K, M, { count: 2 })).rejects.toThrow('too slender');
    },
  );

  it('takes the memory that it says', async () => {
    const [K, M] = matricesOf(product(bar(40, 'held'), bar(30, 'held')));
    const peak = await peakBytesOf(device, () => lowestModes(device, K, M, { count: 3 }));
    const { totalBytes } = together(
      scheduleFor(device, analyse(K, 'ldlt')).memory,
      modesMemory(K.rows, K.values.length, 3),
    );
    expect(peak / totalBytes).toBeGreaterThan(0.7);
    expect(peak / totalBytes).toBeLessThan(1.05);
  });
});
