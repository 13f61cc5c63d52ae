/** The distance to the wall and the law of the wall, against plain sums. */
import { expect, it } from 'vitest';
import { kernel, reads, reals, writes } from '../../../src/compute/kernel.js';
import { uploadMesh } from '../../../src/fem/elements/device-mesh.js';
import { WallDistance } from '../../../src/fem/flow/turbulence/wall-distance.js';
import { wallLaw } from '../../../src/fem/flow/turbulence/wall-law.js';
import { boxMesh } from '../../../src/fem/mesh/box.js';
import { onEachBackend } from '../../support/devices.js';
import { box, relativeError } from '../../support/flows.js';
import { mapped, rowsOf } from '../mesh/plain.js';

/** The least over many points of the facet, which is a little more than the true distance. */
function sampledDistance(point: number[], [a, b, c = a]: number[][]): number {
  const SAMPLES = 24;
  let least = Infinity;
  for (let i = 0; i <= SAMPLES; i++) {
    for (let j = 0; i + j <= SAMPLES && (j === 0 || c !== a); j++) {
      const gaps = point.map((x, k) => a[k] + (i * (b[k] - a[k]) + j * (c[k] - a[k])) / SAMPLES - x);
      least = Math.min(least, Math.hypot(...gaps));
    }
  }
  return least;
}

const findYPlus = kernel({
  name: 'findYPlus',
  parameters: { yPlus: writes(reals()), reynolds: reads(reals()) },
  cost: () => ({ flops: 0, bytes: 16 }),
  body: (item, { yPlus, reynolds }) => yPlus.set(item, wallLaw(reynolds.at(item)).yPlus),
});

await onEachBackend('the walls of a turbulent flow', (device) => {
  it.each([[[14, 6]], [[5, 2, 3]]])('are as far as the nearest of all their points, on %j', async (cells) => {
    const flat = boxMesh(box(cells).box);
    const mesh = mapped(flat, ([x, y, ...z]) => [x, y + 0.2 * Math.sin(7 * x + 3 * (z[0] ?? 0)), ...z]);
    const [points, level] = [rowsOf(mesh.points, cells.length), rowsOf(flat.points, cells.length)];
    const isPatch = (node: number) => level[node][1] === 0 && level[node][0] < 0.7;
    const facets = rowsOf(mesh.facets, cells.length).filter((facet) => facet.every(isPatch));

    const { distances } = new WallDistance(await uploadMesh(device, mesh), facets.flat());
    const found = await distances.read();
    points.forEach((point, node) => {
      const sampled = Math.min(
        ...facets.map((facet) =>
          sampledDistance(
            point,
            facet.map((corner) => points[corner]),
          ),
        ),
      );
      expect(sampled - found[node]).toBeGreaterThan(-1e-12);
      expect(sampled - found[node]).toBeLessThan(5e-4);
    });
  });

  it('have a law whose y⁺ is found for any speed', async () => {
    const heights = Array.from({ length: 60 }, (_, k) => 10 ** (k / 5 - 2));
    const speedAt = (y: number) =>
      Math.log1p(0.41 * y) / 0.41 + 7.8 * (1 - Math.exp(-y / 11) - (y / 11) * Math.exp(-y / 3));
    const reynolds = device.array('f64', heights.length).write(heights.map((y) => y * speedAt(y)));
    const yPlus = device.array('f64', heights.length);
    device.launch(findYPlus, heights.length, { yPlus, reynolds });
    const errors = [...(await yPlus.read())].map((y, k) => relativeError(y, heights[k]));
    expect(Math.max(...errors)).toBeLessThan(1e-10);
  });
});
