/**
 * Friends of friends on several ranks. Each takes a slab along x, with ghosts of the particles that lie within a linking
 * distance beyond it, and finds its groups. A ghost ties its group to that of its original, and along those ties each
 * group learns the lowest number in its halo. Then every halo moves to one rank, which finds and measures it as one rank
 * alone would. So a halo must fit on a rank.
 */
import type { Device } from '../../compute/device.js';
import type { Communicator } from '../../compute/ranks/communicator.js';
import { bitsFor, sortByKey } from '../../compute/sort.js';
import { byHaloSize, findHalos, type Halo, type HaloOptions } from '../analysis/halos.js';
import { sortIntoHalos } from '../analysis/halos/membership.js';
import { spaceOf } from '../analysis/halos/space.js';
import { disjointRanges } from '../analysis/ranges.js';
import { countUp, MOST_PARTICLES, type Particles, type Share } from '../particles.js';
import { type Crowd, crowdOf, partOf, type Routes, routesOf, sendCrowd } from './crowd.js';
import { heldOf } from './global-order.js';
import { cutInto, joined, toAllOthers } from './parcels.js';
import { firstAbove } from './search.js';

/** Of each rank's particles on average, so many place the slabs. */
const SAMPLED = 1024;
/** Ghosts reach further than friends by this factor, so that no rounding matters. */
const MARGIN = 1.001;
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

/** To the slabs that a particle's friends may lie in, below its own or round the box. */
function ghostRoutes(
  { rank, size }: Communicator,
  bounds: number[],
  { numbers, bodies }: Crowd,
  options: HaloOptions,
) {
  const { box, linkingDistance } = options;
  return routesOf(numbers.length, size, (row, sendTo) => {
    const lowest = (bodies[4 * row] as number) - MARGIN * linkingDistance;
    for (let to = firstAbove(bounds, lowest); to < rank; to++) sendTo(to);
    if (box === undefined || lowest >= 0) return;
    for (let to = Math.max(rank + 1, firstAbove(bounds, lowest + box)); to < size; to++) sendTo(to);
  });
}

function countingUp(device: Device, count: number) {
  const numbers = device.array('u32', count);
  device.launch(countUp, count, { numbers, first: 0 });
  return numbers;
}

/** Each body's group. There are no more groups than bodies. */
function groupsOf(
  device: Device,
  values: Float64Array,
  { linkingDistance, box }: HaloOptions,
): Promise<Uint32Array> {
  return device.scope(async () => {
    const groups = new Uint32Array(values.length / 4);
    if (groups.length === 0) return groups;
    const [bodies, order] = [
      device.array('f64', values.length).write(values),
      countingUp(device, groups.length),
    ];
    const { haloAt } = await sortIntoHalos({ space: spaceOf(linkingDistance, box), bodies, order }, 1);
    const groupAt = await haloAt.read();
    (await order.read()).forEach((row, place) => (groups[row] = groupAt[place] as number));
    return groups;
  });
}

/** Passes the lower label of each tie across it, both ways, until none changes. The `ties` are groups, by rank. */
function agreeOnLabels(
  ranks: Communicator,
  labels: Uint32Array,
  ties: Record<'sent' | 'received', Uint32Array[]>,
): void {
  for (let changes = 1; changes > 0; [changes = 0] = ranks.sum([changes])) {
    changes = 0;
    for (const [from, to] of [
      [ties.sent, ties.received],
      [ties.received, ties.sent],
    ] as const) {
      const offers = ranks.allToAll(from.map((groups) => groups.map((group) => labels[group] as number)));
      const offered = joined(offers);
      joined(to).forEach((group, tie) => {
        if ((offered[tie] as number) >= (labels[group] as number)) return;
        labels[group] = offered[tie] as number;
        changes++;
      });
    }
  }
}

/** Routes that bring each halo of a slab's particles together, and leave out the groups that are known to be too small. */
async function haloRoutes(
  device: Device,
  slab: Crowd,
  bounds: number[],
  options: HaloOptions,
): Promise<Routes> {
  const { ranks } = device;
  const own = slab.numbers.length;
  const sent = ghostRoutes(ranks, bounds, slab, options);
  const ghosts = sendCrowd(ranks, slab, sent);
  const groups = await groupsOf(device, joined([slab.bodies, ghosts.bodies]), options);

  const [labels, sizes] = [new Uint32Array(groups.length).fill(2 ** 32 - 1), new Uint32Array(groups.length)];
  joined([slab.numbers, ghosts.numbers]).forEach((number, row) => {
    const group = groups[row] as number;
    labels[group] = Math.min(labels[group] as number, number);
    (sizes[group] as number)++;
  });
  const tied = { sent: sent.rows.map((row) => groups[row] as number), received: groups.subarray(own) };
  agreeOnLabels(ranks, labels, {
    sent: cutInto(tied.sent, sent.counts),
    received: cutInto(tied.received, ghosts.counts),
  });

  const isTied = new Uint8Array(groups.length);
  for (const group of joined([tied.sent, tied.received])) isTied[group] = 1;
  return routesOf(own, ranks.size, (row, sendTo) => {
    const group = groups[row] as number;
    if (isTied[group]) sendTo((labels[group] as number) % ranks.size);
    else if ((sizes[group] as number) >= options.minMembers) sendTo(ranks.rank);
  });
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
