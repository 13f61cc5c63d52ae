/**
 * The particles of a periodic box that an active one may feel. The short-range force ends at 1 in the frame, so on a grid
 * of blocks at least that wide they lie in the blocks of the active particles, or in those that touch them.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import {
  atomics,
  integer,
  integers,
  kernel,
  reads,
  reals,
  struct,
  type Views,
  writes,
} from '../../compute/kernel.js';
import { forRange, type Int, uint, variable, when } from '../../compute/language/index.js';
import { type Frame, frameParameter } from '../gravity/frame.js';
import type { Active } from '../gravity/selection.js';
import type { Particles } from '../particles.js';
import { loadFour } from '../vector.js';

type Words = DeviceArray<'u32'>;

/** A finer grid would cost more than a pass over the particles. */
const PARTICLES_PER_BLOCK = 8;

/** Blocks are wider than the range by this factor, so that no rounding of a position matters. */
const MARGIN = 1.001;

const GRID = { bodies: reads(reals(4)), frame: frameParameter(), side: integer() };

function blockOf({ bodies, frame, side }: Views<typeof GRID>, particle: Int): Int {
  const perLength = side.toReal('single').div(frame.period.to('single'));
  const { components } = frame.place(loadFour(bodies, particle)[0]).to('single').times(perLength);
  return components.reduce(
    (block, x) => block.mul(side).add(x.max(0).truncate('u32').min(side.sub(1))),
    uint(0),
  );
}

const clearBlocks = kernel({
  name: 'clearBlocks',
  parameters: { occupied: writes(integers()) },
  cost: () => ({ flops: 0, bytes: 4 }),
  body: (block, { occupied }) => occupied.set(block, 0),
});

const occupyBlocks = kernel({
  name: 'occupyBlocks',
  parameters: { occupied: atomics(), rungs: reads(integers()), from: integer(), grid: struct(GRID) },
  cost: () => ({ flops: 0, bytes: 4 }),
  body(particle, { occupied, rungs, from, grid }) {
    when(rungs.at(particle).ge(from), () => {
      const block = blockOf(grid, particle);
      when(occupied.peek(block).eq(0), () => occupied.atomic('or', block, 1));
    });
  },
});

const widenBlocks = kernel({
  name: 'widenBlocks',
  parameters: { reached: writes(integers()), occupied: reads(integers()), side: integer() },
  cost: () => ({ flops: 0, bytes: 8 }),
  body(block, { reached, occupied, side }) {
    const beside = (coordinate: Int, step: Int | number) => coordinate.add(side).add(step).sub(1).rem(side);
    const [x, y] = [block.div(side).div(side), block.div(side)];
    const column = [0, 1, 2].map((step) => beside(block, step));
    const any = variable(uint(0));
    forRange({ below: 9 }, (step) => {
      const row = beside(x, step.div(3))
        .mul(side)
        .add(beside(y, step.rem(3)))
        .mul(side);
      any.update((so) => column.reduce((bits, z) => bits.or(occupied.at(row.add(z))), so));
    });
    reached.set(block, any.get());
  },
});

const markReached = kernel({
  name: 'markReached',
  parameters: { marks: writes(integers()), reached: reads(integers()), grid: struct(GRID) },
  cost: () => ({ flops: 9, bytes: 36 }),
  body: (particle, { marks, reached, grid }) => marks.set(particle, reached.at(blockOf(grid, particle))),
});

/**
 * Marks them as if they were the active ones, in three arrays of a word for each particle. Gives undefined where the
 * frame has no period, or too short a one to leave any out.
 */
export function neighbourhoodOf(
  active: Active,
  { bodies, count }: Particles,
  frame: Frame,
  [occupied, reached, marks]: readonly [Words, Words, Words],
): Active | undefined {
  const side = Math.floor(Math.min((frame.period ?? 0) / MARGIN, Math.cbrt(count / PARTICLES_PER_BLOCK)));
  if (side <= 3) return undefined;

  const { device } = bodies;
  const grid = { bodies, frame, side };
  device.launch(clearBlocks, side ** 3, { occupied });
  device.launch(occupyBlocks, count, { occupied, ...active, grid });
  device.launch(widenBlocks, side ** 3, { reached, occupied, side });
  device.launch(markReached, count, { marks, reached, grid });
  return { rungs: marks, from: 1 };
}
