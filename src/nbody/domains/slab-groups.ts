/**
 * The groups of friends in a rank's slab along x, found with ghosts of the particles within a linking distance beyond it.
 * A ghost ties its group to that of its original, and along those ties each group learns the lowest number in its halo.
 */
import type { Device } from '../../compute/device.js';
import type { Communicator } from '../../compute/ranks/communicator.js';
import { joined } from '../../io/typed-arrays.js';
import type { HaloOptions } from '../analysis/halos.js';
import { sortIntoHalos } from '../analysis/halos/membership.js';
import { spaceOf } from '../analysis/halos/space.js';
import { type Crowd, type Routes, routesOf, sendCrowd } from './crowd.js';
import { cutInto } from './parcels.js';
import { countingUp } from './rows.js';
import { firstAbove } from './search.js';

/** Ghosts reach further than friends by this factor, so that no rounding matters. */
const MARGIN = 1.001;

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
export async function haloRoutes(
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
