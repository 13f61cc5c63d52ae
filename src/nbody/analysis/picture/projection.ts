/** The mass in each pixel, by cloud-in-cell. It is summed in fixed point, so the order of the threads cannot matter. */
import { atomics, integer, kernel, reads, real, reals } from '../../../compute/kernel.js';
import {
  choose,
  forRange,
  type Int,
  type Real,
  select,
  Uint64,
  when,
} from '../../../compute/language/index.js';
import { reduction } from '../../../compute/reduce.js';
import { heldOf } from '../../domains/global-order.js';
import type { Particles } from '../../particles.js';
import { loadFour } from '../../vector.js';
import { countIn, type ParticleRange } from '../ranges.js';
import type { Frame, Plane } from './frame.js';

/** The whole weight is 2⁶⁰, which is this in the upper word. */
const WHOLE = 2 ** 28;
const WORD = 2 ** 32;

export const PROJECTION_BYTES = { weights: 8, counts: 4 };

export interface View extends Frame, Plane {
  pixels: number;
  periodic: boolean;
}

/** Row by row, from the top. */
export interface Projection {
  /** Each pixel's share of the total mass, or of the particles where that is zero. */
  shares: Float32Array;
  /** How many particles have their centres in each pixel. */
  counts: Float32Array;
  totalMass: number;
}

const selectedMass = reduction({
  name: 'selectedMass',
  terms: 1,
  parameters: { bodies: reads(reals(4)), first: integer() },
  cost: () => ({ flops: 1, bytes: 8 }),
  body: (item, { bodies, first }) => [loadFour(bodies, first.add(item))[1]],
});

function fixedPoint(inUpperWords: Real): Uint64 {
  const high = inUpperWords.floor();
  const low = inUpperWords
    .sub(high)
    .mul(WORD)
    .min(WORD - 1);
  return new Uint64(low.truncate('u32'), high.truncate('u32'));
}

const projectParticles = kernel({
  name: 'projectParticles',
  parameters: {
    bodies: reads(reals(4)),
    first: integer(),
    weights: atomics(),
    counts: atomics(),
    across: integer(),
    up: integer(),
    left: real(),
    bottom: real(),
    pixelSide: real(),
    pixels: integer('i32'),
    /** The number of pixels in a periodic box, and 0 in open space. */
    wrap: integer('i32'),
    /** A particle weighs `bonus` plus its mass, and all together weigh `total`. */
    bonus: real(),
    total: real(),
  },
  cost: () => ({ flops: 30, bytes: 24 }),
  body(item, { bodies, first, weights, counts, bonus, total, ...geometry }) {
    const { across, up, left, bottom, pixelSide, pixels, wrap } = geometry;
    const [position, mass] = loadFour(bodies, first.add(item));
    const weight = mass.add(bonus).div(total).mul(WHOLE);

    /** The pixel whose centre is just below the particle, and how far past that centre the particle is. */
    function locate(axis: Int, edge: Real) {
      const [lowest, highest] = [pixelSide.neg(), pixelSide.mul(pixels.add(1).toReal('double'))];
      const fromEdge = choose(axis, position.components).sub(edge).max(lowest).min(highest);
      const inPixels = fromEdge.div(pixelSide).sub(0.5);
      const below = inPixels.floor();
      return { below: below.truncate('i32'), past: inPixels.sub(below) };
    }

    function neighbour({ below, past }: ReturnType<typeof locate>, step: Int) {
      const unwrapped = below.add(step.as('i32'));
      const raised = select(unwrapped.lt(0), unwrapped.add(wrap), unwrapped);
      const pixel = select(raised.ge(pixels), raised.sub(wrap), raised);
      const isShown = pixel.ge(0).and(pixel.lt(pixels));
      const isNearest = select(step.eq(1), past.ge(0.5), past.lt(0.5));
      return { pixel, isShown, isNearest, share: select(step.eq(1), past, past.neg().add(1)) };
    }

    const [alongX, alongY] = [locate(across, left), locate(up, bottom)];
    forRange({ below: 4 }, (corner) => {
      const [x, y] = [neighbour(alongX, corner.and(1)), neighbour(alongY, corner.shr(1))];
      when(x.isShown.and(y.isShown), () => {
        const pixel = pixels.sub(1).sub(y.pixel).mul(pixels).add(x.pixel);
        fixedPoint(weight.mul(x.share).mul(y.share)).addAtomicallyTo(weights, pixel);
        when(x.isNearest.and(y.isNearest), () => counts.atomic('add', pixel, 1));
      });
    });
  },
});

export async function project(
  particles: Particles,
  ranges: readonly ParticleRange[],
  { side, periodic, ...view }: View,
): Promise<Projection> {
  const { bodies } = particles;
  const { device } = bodies;
  const held = await heldOf(particles, ranges);
  const { pixels } = view;
  let totalMass = 0;
  for (const { first, count } of held) {
    const [mass = 0] = await selectedMass.total(device, count, { bodies, first });
    totalMass += mass;
  }
  const weighing = totalMass > 0 ? { bonus: 0, total: totalMass } : { bonus: 1, total: countIn(ranges) };
  const grids = { weights: device.array('u32', 2 * pixels ** 2), counts: device.array('u32', pixels ** 2) };
  const geometry = { ...view, pixelSide: side / pixels, wrap: periodic ? pixels : 0 };
  for (const { first, count } of held) {
    device.launch(projectParticles, count, { bodies, first, ...grids, ...geometry, ...weighing });
  }

  const words = device.ranks.sum(await grids.weights.read());
  const shares = new Float32Array(pixels ** 2).map(
    (_, pixel) => ((words[2 * pixel + 1] as number) + (words[2 * pixel] as number) / WORD) / WHOLE,
  );
  return { shares, counts: new Float32Array(device.ranks.sum(await grids.counts.read())), totalMass };
}
