/** A picture of the projected density. */
import type { MemoryNeed } from '../../compute/description.js';
import type { Device } from '../../compute/device.js';
import { palette } from '../../io/palette.js';
import { encodePng } from '../../io/png.js';
import { type Particles, totalIn } from '../particles.js';
import { levelsOf, limitsOf } from './picture/colours.js';
import { frameOfBulk, SAMPLE_BYTES } from './picture/frame.js';
import { project, PROJECTION_BYTES } from './picture/projection.js';
import { smoothedShares, widestArea } from './picture/smoothing.js';
import { countIn, disjointRanges, type ParticleRange } from './ranges.js';

export interface PictureOptions {
  /** The side of a periodic box, all of which is shown. Without it, the frame is about the bulk of the particles. */
  box?: number | undefined;
  /** Along each side. */
  pixels: number;
  /** The line of sight. Of the other two axes, the earlier points right and the later up. */
  axis: 'x' | 'y' | 'z';
  /** The particles to include; by default, all. */
  ranges?: readonly ParticleRange[] | undefined;
}

const PLANES = { x: { across: 1, up: 2 }, y: { across: 0, up: 2 }, z: { across: 0, up: 1 } };

/** The most that `densityPicture` takes beside the particles. */
export function pictureBytes(pixels: number): MemoryNeed {
  const { weights, counts } = PROJECTION_BYTES;
  return {
    totalBytes: (weights + counts) * pixels ** 2 + SAMPLE_BYTES,
    largestBufferBytes: Math.max(weights * pixels ** 2, SAMPLE_BYTES),
  };
}

/** A PNG file. Its text records the frame and the scale, by which a pixel's palette index gives its density. */
export function densityPicture(
  device: Device,
  particles: Particles,
  options: PictureOptions,
): Promise<Uint8Array> {
  const { box, pixels, axis } = options;
  const { massUnit } = particles;
  const ranges = disjointRanges(totalIn(particles), options.ranges);
  const count = countIn(ranges);
  const plane = PLANES[axis];
  return device.scope(async () => {
    const frame = box ? { left: 0, bottom: 0, side: box } : await frameOfBulk(particles, ranges, plane);
    const view = { ...frame, ...plane, pixels, periodic: Boolean(box) };
    const projection = await project(particles, ranges, view);
    const shares = smoothedShares(projection, view);
    const limits = limitsOf(shares, 1 / (widestArea(pixels) * Math.max(1, count)));

    const hasMass = projection.totalMass > 0;
    const whole = hasMass ? projection.totalMass * massUnit : count;
    const density = (share: number) => (share * whole) / (frame.side / pixels) ** 2;
    const span = (along: number, from: number) => `${'xyz'.charAt(along)} ${from} ${from + frame.side}`;
    const text = {
      Title: `${hasMass ? 'Mass' : 'Particles'} per unit area, seen along ${axis}`,
      Horizontal: span(plane.across, frame.left),
      Vertical: span(plane.up, frame.bottom),
      Scale: `log ${density(limits.low)} ${density(limits.high)}`,
    };
    const image = { width: pixels, height: pixels, indices: levelsOf(shares, limits) };
    return encodePng({ ...image, palette: palette(), text });
  });
}
