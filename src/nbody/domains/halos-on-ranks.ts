/**
 * Friends of friends on several ranks. Each finds the groups of a slab along x. Then every halo moves to one rank, which
 * finds and measures it as one rank alone would. So a halo must fit on a rank.
 */
import type { Device } from '../../compute/device.js';
import type { Communicator } from '../../compute/ranks/communicator.js';
import { bitsFor, sortByKey } from '../../compute/sort.js';
import { joined } from '../../io/typed-arrays.js';
import { byHaloSize, findHalos, type Halo, type HaloOptions } from '../analysis/halos.js';
import { disjointRanges } from '../analysis/ranges.js';
import { MOST_PARTICLES, type Particles, type Share } from '../particles.js';
import { type Crowd, crowdOf, partOf, routesOf, sendCrowd } from './crowd.js';
import { heldOf } from './global-order.js';
import { toAllOthers } from './parcels.js';
import { countingUp } from './rows.js';
import { firstAbove } from './search.js';
import { haloRoutes } from './slab-groups.js';

/** Of each rank's particles on average, so many place the slabs. */
const SAMPLED = 1024;
const HALO_NUMBERS = 11;

/** The coordinates at which all slabs but the first begin. They hold about equal numbers. */
function slabBounds(ranks: Communicator, { numbers, bodies }: Crowd): number[] {
  const [total = 0] = ranks.sum([numbers.length]);
  const stride = Math.ceil(total / ranks.size / SAMPLED);
  const mine = Float64Array.from(
    { length: Math.ceil(numbers.length / stride) },
    (_, k) => bodies[4 * k * stride] ?? 0,
  );
  const sample = joined([mine, ...ranks.allToAll(toAllOthers(ranks, mine))]).sort();
  return Array.from(
    { length: ranks.size - 1 },
    (_, rank) => sample[Math.floor(((rank + 1) * sample.length) / ranks.size)] ?? 0,
  );
}

/** In the order of their numbers, the members are summed as on one rank. */
async function halosIn(
  device: Device,
  members: Crowd,
  massUnit: number,
  options: HaloOptions,
): Promise<Halo[]> {
  const count = members.numbers.length;
  const byNumber = await device.scope(() => {
    const order = countingUp(device, count);
    sortByKey(device.array('u32', count).write(members.numbers), order, bitsFor(MOST_PARTICLES));
    return order.read();
  });
  const { numbers, ...values } = partOf(members, byNumber);
  return device.scope(async () => {
    const bodies = device.array('f64', 4 * count).write(values.bodies);
    const velocities = device.array('f64', 3 * count).write(values.velocities);
    const halos = await findHalos(
      device,
      { count, bodies, velocities, massUnit },
      { ...options, ranges: undefined },
    );
    return halos.map((halo) => ({ ...halo, firstMember: numbers[halo.firstMember] as number }));
  });
}

function gatherHalos(ranks: Communicator, halos: readonly Halo[]): Halo[] {
  const packed = new Float64Array(HALO_NUMBERS * halos.length);
  halos.forEach(({ members, firstMember, mass, velocityDispersion, rmsRadius, centre, velocity }, halo) =>
    packed.set(
      [members, firstMember, mass, velocityDispersion, rmsRadius, ...centre, ...velocity],
      HALO_NUMBERS * halo,
    ),
  );
  const all = joined([new Float64Array(), ...ranks.gather(packed)]);
  return Array.from({ length: all.length / HALO_NUMBERS }, (_, halo) => {
    const at = (place: number) => all[HALO_NUMBERS * halo + place] as number;
    return {
      members: at(0),
      firstMember: at(1),
      mass: at(2),
      velocityDispersion: at(3),
      rmsRadius: at(4),
      centre: [at(5), at(6), at(7)],
      velocity: [at(8), at(9), at(10)],
    };
  });
}

/** The first rank gets all halos, as `findHalos` gives them, and the others none. */
export async function findHalosOnRanks(
  device: Device,
  particles: Particles,
  share: Share,
  options: HaloOptions,
): Promise<Halo[]> {
  const { ranks } = device;
  const held = await crowdOf(
    particles,
    share,
    await heldOf(particles, disjointRanges(share.total, options.ranges)),
  );
  const bounds = slabBounds(ranks, held);
  const toSlabs = routesOf(held.numbers.length, ranks.size, (row, sendTo) =>
    sendTo(firstAbove(bounds, held.bodies[4 * row] as number)),
  );
  const slab = sendCrowd(ranks, held, toSlabs);
  const members = sendCrowd(ranks, slab, await haloRoutes(device, slab, bounds, options));
  return gatherHalos(ranks, await halosIn(device, members, particles.massUnit, options)).sort(byHaloSize);
}
