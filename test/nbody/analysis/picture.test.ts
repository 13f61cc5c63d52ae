import { expect, it } from 'vitest';
import { densityPicture, pictureBytes } from '../../../src/nbody/analysis/picture.js';
import { palette } from '../../../src/io/palette.js';
import { project } from '../../../src/nbody/analysis/picture/projection.js';
import { smoothedShares } from '../../../src/nbody/analysis/picture/smoothing.js';
import { largestDifference, onEachBackend } from '../../support/devices.js';
import { decodePng } from '../../support/png.js';
import { peakBytesOf } from '../../support/memory.js';
import { seededNormals } from '../../support/seeded-normals.js';
import { type Body, upload } from './plain-halos.js';

function blob(count: number, centre: number[]): Body[] {
  const normal = seededNormals(1);
  return Array.from({ length: count }, () => ({ x: centre.map((x) => x + normal()) }));
}

it('has colours that grow ever brighter', () => {
  const colours = palette();
  const brightness = (level: number) =>
    0.3 * colours[3 * level] + 0.59 * colours[3 * level + 1] + 0.11 * colours[3 * level + 2];
  for (let level = 0; level < 254; level++) expect(brightness(level + 2)).toBeGreaterThan(brightness(level));
});

it.each([true, false])(
  'smooths a lone particle but not a crowd, and keeps their mass (periodic: %s)',
  (periodic) => {
    const [pixels, lone, crowd] = [128, 1, 64 * 128 + 64];
    const [shares, counts] = [new Float32Array(pixels ** 2), new Float32Array(pixels ** 2)];
    [shares[lone], counts[lone], shares[crowd], counts[crowd]] = [0.25, 1, 0.75, 100];
    const smooth = smoothedShares({ shares, counts, totalMass: 1 }, { pixels, periodic });
    expect(smooth.reduce((sum, share) => sum + share)).toBeCloseTo(1, 6);
    expect(smooth[crowd]).toBe(0.75);
    expect(smooth[lone]).toBeLessThan(0.03);
    expect(smooth.at(-1) > 0).toBe(periodic);
  },
);

await onEachBackend('a density picture', (device) => {
  const draw = (bodies: Body[], options, massUnit = 1) =>
    device.scope(() => densityPicture(device, upload(device, bodies, massUnit), { axis: 'z', ...options }));

  it.each([
    [true, [3, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 9, 0, 0, 3]],
    [false, [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9, 0, 0, 0]],
  ])('shares a particle on a corner among four pixels (periodic: %s)', (periodic, sixteenths) =>
    device.scope(async () => {
      const { bodies } = upload(device, [{ x: [5, 5, 5] }, { x: [7, 0.5, 0.5], m: 3 }]);
      const view = { left: 0, bottom: 0, side: 8, across: 1, up: 2, pixels: 4, periodic };
      const { shares, counts, totalMass } = await project({ bodies }, [{ first: 1, count: 1 }], view);
      expect(
        largestDifference(
          shares.map((share) => 16 * share),
          sixteenths,
        ),
      ).toBe(0);
      expect([totalMass, counts[12], counts.reduce((sum, count) => sum + count)]).toEqual([3, 1, 1]);
    }),
  );

  it('frames the bulk whatever an outlier does, and records a scale that gives back its mass', async () => {
    const bodies = [{ x: [1e30, -1e30, 1e30] }, ...blob(5000, [100, 200, 300])];
    const png = await draw(bodies, { pixels: 64, axis: 'y' }, 8);
    const { text, numbers, densities } = decodePng(png);
    expect([text.Horizontal[0], text.Vertical[0]]).toEqual(['x', 'z']);
    const [[left, right], [bottom, top]] = [numbers('Horizontal'), numbers('Vertical')];
    expect(largestDifference([left, right, bottom, top], [97, 103, 297, 303])).toBeLessThan(0.25);
    const mass = densities.reduce((sum, density) => sum + density) * ((right - left) / 64) ** 2;
    expect(Math.abs(mass / (8 * 5000) - 1)).toBeLessThan(0.02);
    expect(await draw(bodies, { pixels: 64, axis: 'y' }, 8)).toEqual(png);
  });

  it('shows one particle, even with no mass, and none', async () => {
    const inBox = decodePng(await draw([{ x: [2.5, 30.5, 9], m: 0 }], { pixels: 32, box: 32 }));
    expect(inBox.levels.indexOf(Math.max(...inBox.levels))).toBe(1 * 32 + 2);
    expect(inBox.text.Title).toMatch(/^Particles/);

    const open = decodePng(await draw([{ x: [1, 2, 3] }], { pixels: 129 }));
    expect(open.numbers('Horizontal')).toEqual([0.5, 1.5]);
    expect([open.levels[0], open.levels[64 * 129 + 64]]).toEqual([0, 255]);
    expect(decodePng(await draw([{ x: [1, 2, 3] }], { pixels: 2, ranges: [] })).levels).toEqual([0, 0, 0, 0]);
  });

  it('takes the memory that it estimates', () =>
    device.scope(async () => {
      const particles = upload(device, blob(2 ** 15, [0, 0, 0]));
      const peak = await peakBytesOf(device, () =>
        densityPicture(device, particles, { pixels: 64, axis: 'x' }),
      );
      expect(peak).toBe(pictureBytes(64).totalBytes);
    }));
});
