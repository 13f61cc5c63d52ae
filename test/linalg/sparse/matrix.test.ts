import { expect, it } from 'vitest';
import { SparseMatrix } from '../../../src/linalg/sparse/matrix.js';
import { largestDifference, onEachBackend, roundoff } from '../../support/devices.js';
import { alsoCompileForCuda } from '../../support/nvcc.js';
import { seededNormals } from '../../support/seeded-normals.js';
import { hostMatrix, hostProduct } from '../../support/sparse.js';

const normal = seededNormals(1);

/** Rows of 0 to 10 entries, and one that is full. */
const ragged = hostMatrix(
  Array.from({ length: 301 }, (_, row) =>
    Array.from({ length: row === 77 ? 211 : row % 11 }, (_, k) => [(7 * row + 13 * k) % 211, normal()]),
  ),
  211,
);

function banded(rows: number, width: number) {
  return hostMatrix(
    Array.from({ length: rows }, (_, row) => Array.from({ length: width }, (_, k) => [(row + k) % rows, 1])),
  );
}

await onEachBackend('sparse matrices', (device, name) => {
  const { subgroupSize, lanes } = device.target;
  const layouts = [
    { stride: 1, threadsPerRow: 1 },
    { stride: 1, threadsPerRow: Math.min(4, subgroupSize) },
    { stride: 1, threadsPerRow: subgroupSize },
    { stride: 32, threadsPerRow: 1 },
  ];

  it.each(layouts)('multiplies with stride $stride and $threadsPerRow threads a row', async (layout) => {
    const A = await SparseMatrix.upload(device, ragged, { layout });
    expect(await A.download()).toEqual(name === 'webgpu' ? { ...ragged, values: expect.anything() } : ragged);
    const x = Array.from({ length: ragged.columns }, normal);
    const y = device.array('f64', ragged.rows).write(Array(ragged.rows).fill(7));
    A.apply(y, device.array('f64', x.length).write(x));
    expect(largestDifference(await y.read(), hostProduct(ragged, x))).toBeLessThan(
      50 * roundoff(device, 'double'),
    );
  });

  it('acts on each component alike, in single precision', async () => {
    const { pattern, values } = await SparseMatrix.upload(device, ragged, { precision: 'single' });
    const parts = [0, 1, 2].map(() => Array.from({ length: ragged.columns }, normal));
    const interleaved = (vectors) => vectors[0].flatMap((_, row) => vectors.map((vector) => vector[row]));
    const y = device.array('f32', 3 * ragged.rows);
    const x = device.array('f32', 3 * ragged.columns).write(interleaved(parts));
    new SparseMatrix(pattern, values, 3).apply(y, x);
    const expected = interleaved(parts.map((part) => hostProduct(ragged, part)));
    expect(largestDifference(await y.read(), expected)).toBeLessThan(50 * roundoff(device, 'single'));
  });

  it('chooses the layout from the matrix', async () => {
    const layoutOf = async (host) => (await SparseMatrix.upload(device, host)).pattern.layout;
    expect(await layoutOf(banded(1000, 3))).toEqual({ stride: 1, threadsPerRow: 1 });
    expect(await layoutOf(banded(1000, 15))).toEqual({ stride: 1, threadsPerRow: Math.min(4, subgroupSize) });
    expect(await layoutOf(banded(300, 260))).toEqual({ stride: 1, threadsPerRow: subgroupSize });
    expect(await layoutOf(banded(60_000, 5))).toEqual({ stride: lanes, threadsPerRow: 1 });
  });

  if (name === 'cpu') alsoCompileForCuda(device);
});
