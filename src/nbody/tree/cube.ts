/** The root of the octree: the periodic box, or the smallest cube about the particles and the frame's origin. */
import type { Device } from '../../compute/device.js';
import { atomics, cooperativeKernel, reads, real, reals, struct, type Views } from '../../compute/kernel.js';
import { forRange, type Real, uint, variable, when, workgroupReduce } from '../../compute/language/index.js';
import { groupsFor, stretchOf } from '../../compute/stretches.js';
import { type Frame, frameParameter } from '../gravity/frame.js';
import type { Particles } from '../particles.js';
import { loadFour, Vector } from '../vector.js';

/** Its lowest corner and its side, in a frame. */
export type Cube = Record<'x' | 'y' | 'z' | 'side', number>;

const CUBE = { x: real(), y: real(), z: real(), side: real() };
export const cubeParameter = () => struct(CUBE);
export type CubeView = Views<typeof CUBE>;

/** Coordinates in which the cube reaches from 0 to 1. */
export function withinCube({ x, y, z, side }: CubeView, position: Vector): Vector {
  return position.sub(new Vector(x, y, z)).times(side.like(1).div(side));
}

/** How far the particles reach from the frame's origin, down and up each axis. The bits of such numbers sort as they do. */
const findReach = cooperativeKernel({
  name: 'findReach',
  parameters: { reach: atomics(), bodies: reads(reals(4)), frame: frameParameter() },
  cost: () => ({ flops: 12, bytes: 32 }),
  groups: groupsFor,
  body(thread, { reach, bodies, frame }) {
    const { first, end } = stretchOf(thread);
    const most = variable([Vector.zero('single'), Vector.zero('single')] as const);
    const larger = (a: Real, b: Real) => a.max(b);
    forRange({ from: first.add(thread.member), below: end, step: thread.size }, (item) => {
      const position = frame.place(loadFour(bodies, item)[0]).to('single');
      most.update(([down, up]) => [down.zip(position.times(-1), larger), up.zip(position, larger)] as const);
    });
    const distances = most
      .get()
      .flatMap(({ components }) => components.map((x) => workgroupReduce(x, larger)));
    when(thread.member.eq(0), () =>
      distances.forEach((distance, place) => reach.atomic('max', uint(place), distance.abs().bits())),
    );
  },
});

/** Makes up for rounding to single precision, and keeps the side from being zero. */
const MARGIN = { relative: 1e-6, absolute: 1e-6 };

export function cubeFinder(device: Device): (particles: Particles, frame: Frame) => Promise<Cube> {
  const reach = device.array('u32', 6);
  return async ({ bodies, count }, frame) => {
    if (frame.period !== undefined) return { x: 0, y: 0, z: 0, side: frame.period };

    reach.clear();
    device.launch(findReach, count, { reach, bodies, frame });
    const distances = [...device.ranks.max(new Float32Array((await reach.read()).buffer))].map(
      (distance) => distance * (1 + MARGIN.relative) + MARGIN.absolute,
    );
    const [down, up] = [distances.slice(0, 3), distances.slice(3)];
    const side = Math.max(...down.map((distance, axis) => distance + (up[axis] ?? 0)));
    if (!Number.isFinite(side)) throw new RangeError('a particle has gone further than numbers reach');
    const [x = 0, y = 0, z = 0] = down.map((distance) => -distance);
    return { x, y, z, side };
  };
}
