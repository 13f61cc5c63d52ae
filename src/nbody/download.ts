/** Brings particles from the devices to the first rank's host, in pieces and in their order. */
import type { Device } from '../compute/device.js';
import { joined } from '../io/typed-arrays.js';
import type { ParticleRange } from './analysis/ranges.js';
import { routesOf } from './domains/crowd.js';
import { gatherInOrder, partWithin } from './domains/global-order.js';
import { cutInto } from './domains/parcels.js';
import { firstAbove } from './domains/search.js';
import { batchRanges, consecutiveIds } from './formats/batch.js';
import type { QuantityName } from './formats/gadget-hdf5-writer.js';
import type { Forces } from './gravity/solver.js';
import { homeOf, totalIn } from './particles.js';
import type { Population } from './transfer.js';

/** Some of each four numbers, times a factor. */
function columns(fours: Float64Array, from: number, width: number, factor: number): Float64Array {
  const values = new Float64Array((fours.length / 4) * width);
  for (let item = 0; item < fours.length / 4; item++) {
    for (let column = 0; column < width; column++)
      values[width * item + column] = factor * (fours[4 * item + from + column] as number);
  }
  return values;
}

/** The device waits for this, and `map` takes several times as long. */
function scaleInPlace(values: Float64Array, factor: number): Float64Array {
  for (let at = 0; at < values.length; at++) values[at] = factor * (values[at] as number);
  return values;
}

type Piece = Float64Array | BigUint64Array;

/** One quantity of all particles. Velocities are multiplied by the factor. Only the first rank may take the pieces. */
export type Download = (quantity: QuantityName | 'bodies', velocityFactor: number) => AsyncGenerator<Piece>;

interface Request {
  quantity: Parameters<Download>[0];
  velocityFactor: number;
  range: ParticleRange;
}

/** Every rank makes it. The `forces` are the parts that add up to the whole. */
export function downloader(
  device: Device,
  { particles, ids, softenings }: Population,
  forces: readonly Forces[],
): Download {
  const { bodies, velocities, massUnit } = particles;
  const { ranks } = device;
  const bodiesAt = ({ first, count }: ParticleRange) => bodies.read(4 * first, 4 * count);
  const velocitiesAt = ({ first, count }: ParticleRange) => velocities.read(3 * first, 3 * count);

  async function forcesAt({ first, count }: ParticleRange): Promise<Float64Array> {
    const sum = new Float64Array(4 * count);
    for (const part of forces) {
      (await part.read(4 * first, 4 * count)).forEach((value, at) => (sum[at] = (sum[at] as number) + value));
    }
    return sum;
  }

  /** What the hosts keep does not migrate. */
  function fromHomes(values: Piece, range: ParticleRange): Piece {
    const { first, count } = partWithin(range, homeOf(totalIn(particles), ranks));
    return joined([values.subarray(0, 0), ...ranks.gather(values.subarray(first, first + count))]);
  }

  const pieceOf = device.together(({ quantity, velocityFactor, range }: Request) => {
    const inOrder = gatherInOrder.bind(undefined, particles, range);
    const read = {
      bodies: () => inOrder(4, bodiesAt),
      positions: () => inOrder(3, async (held) => columns(await bodiesAt(held), 0, 3, 1)),
      masses: () => inOrder(1, async (held) => columns(await bodiesAt(held), 3, 1, massUnit)),
      velocities: () => inOrder(3, async (held) => scaleInPlace(await velocitiesAt(held), velocityFactor)),
      ids: () => (ids ? fromHomes(ids, range) : consecutiveIds({ ...range, first: range.first + 1 })),
      softenings: () => (softenings ? fromHomes(softenings, range) : new Float64Array(range.count)),
      accelerations: () => inOrder(3, async (held) => columns(await forcesAt(held), 0, 3, 1)),
      potentials: () => inOrder(1, async (held) => columns(await forcesAt(held), 3, 1, 1)),
    };
    return read[quantity]() as Piece | Promise<Piece>;
  });

  return async function* (quantity, velocityFactor) {
    for (const range of batchRanges(totalIn(particles)))
      yield await pieceOf({ quantity, velocityFactor, range });
  };
}

/** Of the particles with these numbers. Every rank calls it, with its own list, and their homes answer. */
export function idsOf(
  { ranks }: Device,
  { particles, ids }: Population,
  numbers: readonly number[],
): BigUint64Array {
  if (!ids) return BigUint64Array.from(numbers, (number) => BigInt(number + 1));
  const { rank, size } = ranks;
  const firsts = Array.from(
    { length: size },
    (_, home) => homeOf(totalIn(particles), { rank: home, size }).first,
  );
  const { rows, counts } = routesOf(numbers.length, size, (row, sendTo) =>
    sendTo(firstAbove(firsts, numbers[row] as number) - 1),
  );
  const asked = ranks.allToAll(
    cutInto(
      rows.map((row) => numbers[row] as number),
      counts,
    ),
  );
  const idOf = (number: number) => ids[number - (firsts[rank] as number)] as bigint;
  const answers = joined(ranks.allToAll(asked.map((some) => BigUint64Array.from(some, idOf))));
  const found = new BigUint64Array(numbers.length);
  rows.forEach((row, place) => (found[row] = answers[place] as bigint));
  return found;
}
