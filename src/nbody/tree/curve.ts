/** The particles in the order of Hilbert's curve. Equal keys keep the particles' own order, so only positions decide it. */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import {
  type Arguments,
  integer,
  integers,
  kernel,
  optional,
  reads,
  type RealArray,
  reals,
  struct,
  type Views,
  writes,
} from '../../compute/kernel.js';
import { forRange, type Int, uint, variable, when } from '../../compute/language/index.js';
import { type Precision, REAL_TYPE } from '../../compute/program.js';
import { PairSorter } from '../../compute/sort.js';
import { type Frame, frameParameter } from '../gravity/frame.js';
import type { Particles } from '../particles.js';
import { loadFour, storeFour, type Vector } from '../vector.js';
import { type Cube, cubeParameter, type CubeView, withinCube } from './cube.js';
import { hilbertEncoder, LEVELS_PER_WORD, WORD_BITS } from './hilbert.js';

type Words = DeviceArray<'u32'>;

/** Forty levels are as many as the 48 bits of a double on `webgpu` place safely. */
export const MOST_WORDS = 4;

/** Each word of the keys has a row of `stride`, and a key has its particle's place on the curve in each row. */
const KEYS = { keys: reads(integers()), stride: integer(), words: integer() };
export const keysParameter = () => struct(KEYS);
export type Keys = Arguments<typeof KEYS>;

/** Gives which eighth of its cube at `level` holds the particle at a place on the curve. The root is at level 0. */
export function digitsAt({ keys, stride }: Views<typeof KEYS>, level: Int): (place: Int) => Int {
  const row = keys.from(level.div(LEVELS_PER_WORD).mul(stride));
  const shift = uint(WORD_BITS - 3).sub(level.rem(LEVELS_PER_WORD).mul(3));
  return (place) => row.at(place).shr(shift).and(7);
}

/** The level of the smallest cube that holds two places on the curve, and so all between them. */
export function commonLevel({ keys, stride, words }: Views<typeof KEYS>, first: Int, last: Int): Int {
  const level = variable(uint(0));
  forRange({ below: words }, (word) => {
    const row = keys.from(word.mul(stride));
    const difference = row.at(first).xor(row.at(last));
    const agreeing = difference
      .leadingZeros()
      .sub(32 - WORD_BITS)
      .div(3);
    when(level.get().eq(word.mul(LEVELS_PER_WORD)), () => level.update((sum) => sum.add(agreeing)));
  });
  return level.get();
}

/** Gives the next word of a position's key at each call, the most significant first. The position is in the frame. */
export function keyWords(cube: CubeView, position: Vector): () => Int {
  const encode = hilbertEncoder();
  const fraction = variable(withinCube(cube, position).map((x) => x.max(0).min(1 - 2 ** -44)));
  return () => {
    const scaled = fraction.get().times(2 ** LEVELS_PER_WORD);
    const whole = scaled.map((x) => x.floor());
    fraction.set(scaled.sub(whole));
    // Ten bits fit a single, whose conversion is far cheaper where doubles are emulated.
    const { x, y, z } = whole.to('single');
    return encode([x.truncate('u32'), y.truncate('u32'), z.truncate('u32')]);
  };
}

const NEW_KEYS = { ...KEYS, keys: writes(integers()), cube: cubeParameter() };

function storeKey({ keys, stride, words, cube }: Views<typeof NEW_KEYS>, place: Int, position: Vector): void {
  const nextWord = keyWords(cube, position);
  forRange({ below: words }, (word) => keys.set(word.mul(stride).add(place), nextWord()));
}

/** Until they are sorted, keys have their particles' own places. */
const makeKeys = kernel({
  name: 'makeKeys',
  parameters: {
    to: struct(NEW_KEYS),
    order: writes(integers()),
    list: optional(reads(integers())),
    bodies: reads(reals(4)),
    frame: frameParameter(),
  },
  cost: ({ to: { words } }) => ({ flops: 200 * words, bytes: 36 + 4 * words }),
  body(item, { to, order, list, bodies, frame }) {
    const particle = list?.at(item) ?? item;
    storeKey(to, particle, frame.place(loadFour(bodies, particle)[0]));
    order.set(item, particle);
  },
});

const pickWord = kernel({
  name: 'pickWord',
  parameters: {
    picked: writes(integers()),
    keys: reads(integers()),
    row: integer(),
    order: reads(integers()),
  },
  cost: () => ({ flops: 0, bytes: 12 }),
  body: (place, { picked, keys, row, order }) => picked.set(place, keys.at(row.add(order.at(place)))),
});

/** The keys are made again, which costs less than to gather them. */
const gatherBodies = kernel({
  name: 'gatherBodies',
  parameters: {
    sorted: writes(reals(4)),
    to: struct(NEW_KEYS),
    bodies: reads(reals(4)),
    softenings: optional(struct({ sorted: writes(reals()), given: reads(reals()) })),
    order: reads(integers()),
    frame: frameParameter(),
  },
  cost: ({ softenings, to: { words } }) => ({
    flops: 200 * words,
    bytes: (softenings ? 80 : 68) + 4 * words,
  }),
  body(place, { sorted, to, bodies, softenings, order, frame }) {
    const particle = order.at(place);
    const [given, mass] = loadFour(bodies, particle);
    const position = frame.place(given);
    storeFour(sorted, place, position, mass);
    storeKey(to, place, position);
    softenings?.sorted.set(
      place,
      frame.length(softenings.given.at(particle)).to(softenings.sorted.precision),
    );
  },
});

/** The first `count` particles, or as many that are listed in ascending order. */
export type Sources = Pick<Particles, 'bodies' | 'count'> & { list?: Words };

export class Curve {
  /** The particle at each place. */
  readonly order: Words;
  /** Positions in the frame and masses, by place. */
  readonly bodies: DeviceArray<'f64'>;
  /** In the frame, by place, where they differ. */
  readonly softenings: RealArray | undefined;
  private readonly keys: Words;
  private readonly picked: Words;
  private readonly sorter: PairSorter;

  constructor(
    private readonly device: Device,
    count: number,
    precision: Precision,
    private readonly givenSoftenings: DeviceArray<'f64'> | undefined,
  ) {
    this.order = device.array('u32', count);
    this.bodies = device.array('f64', 4 * count);
    this.softenings = givenSoftenings && device.array(REAL_TYPE[precision], count);
    this.keys = device.array('u32', MOST_WORDS * count);
    this.picked = device.array('u32', count);
    this.sorter = new PairSorter(device, count);
  }

  /** Without the softenings. */
  static bytes(count: number): number {
    return (4 + 32 + 4 * MOST_WORDS + 4) * count + PairSorter.bytes(count);
  }

  /** Three arrays of at least a word for each particle, for any use until the next sort. */
  get scratch(): [Words, Words, Words] {
    return [this.keys, this.picked, this.order];
  }

  sort({ bodies, count, list }: Sources, frame: Frame, cube: Cube, words: number): Keys {
    const { device, keys, order, picked, givenSoftenings: given } = this;
    const to = { keys, stride: order.length, words, cube };
    device.launch(makeKeys, count, { to, order, list, bodies, frame });
    for (let word = words - 1; word >= 0; word--) {
      device.launch(pickWord, count, { picked, keys, row: word * to.stride, order });
      this.sorter.sort(picked, order, WORD_BITS, count);
    }
    const softenings = given && this.softenings && { sorted: this.softenings, given };
    device.launch(gatherBodies, count, { sorted: this.bodies, to, bodies, softenings, order, frame });
    return to;
  }
}
