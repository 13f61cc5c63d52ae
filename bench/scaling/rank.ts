/** One rank of `bench/scaling.ts`. The first prints what all have measured, as a line of JSON. */
import type { BackendName } from '../../src/compute/description.js';
import { Device } from '../../src/compute/device.js';
import { countDevices, openDevice } from '../../src/compute/open.js';
import { joinRanks } from '../../src/compute/ranks/mpi.js';
import { launcherLocalRank } from '../../src/compute/ranks/settings.js';
import { iterationOf, LEAST_SECONDS, networkOf } from './inputs.js';
import type { Iteration, Network } from './model.js';
import { type TreeScaling, treeScaling } from './tree.js';
import { type WilsonScaling, wilsonScaling } from './wilson.js';

export interface Request {
  backend: BackendName;
  extents: number[];
  /** For each rank. None leaves the tree out. */
  particles: number;
  /** Whether the tree's counts are all that is wanted. */
  countsOnly?: boolean;
}

export interface Measured {
  /** With more than one rank. */
  network?: Network;
  /** Read plus written by each rank while all copy, in bytes a second. */
  copyBandwidth: number;
  wilson: { extent: number; real: WilsonScaling; withoutNetwork?: Iteration }[];
  /** `alone` is the time when each rank has a sphere of its own. */
  tree?: { real: TreeScaling; alone: number };
}

const COPY = { elements: 2 ** 24, rounds: 8 };

async function copyBandwidthOf(device: Device): Promise<number> {
  return device.scope(async () => {
    const [from, to] = [device.array('f64', COPY.elements), device.array('f64', COPY.elements)];
    await device.synchronize();
    device.ranks.sum([0]);
    const began = performance.now();
    for (let round = 0; round < COPY.rounds; round++) to.copyFrom(from);
    await device.synchronize();
    const [seconds = 0] = device.ranks.max([(performance.now() - began) / 1000]);
    return (2 * from.paddedBytes * COPY.rounds) / seconds;
  });
}

async function measure(device: Device, { extents, particles, countsOnly }: Request): Promise<Measured> {
  const { ranks } = device;
  const slowest = (seconds: number) => ranks.max([seconds])[0] as number;
  const measured: Measured = { copyBandwidth: await copyBandwidthOf(device), wilson: [] };
  if (ranks.size > 1) measured.network = networkOf(ranks);

  for (const extent of extents) {
    const real = await wilsonScaling(device, extent, { leastSeconds: LEAST_SECONDS });
    const own = ranks.size > 1 ? await iterationOf(device, extent, ranks.size) : undefined;
    const withoutNetwork = own && { ...own, seconds: slowest(own.seconds) };
    measured.wilson.push({ extent, real, ...(withoutNetwork && { withoutNetwork }) });
  }
  if (particles > 0) {
    const real = await treeScaling(device, particles);
    const own =
      countsOnly || ranks.size === 1 ? real : await device.alone(() => treeScaling(device, particles));
    measured.tree = { real, alone: slowest(own.seconds) };
  }
  return measured;
}

const request = JSON.parse(process.argv[2] as string) as Request;
const index = (launcherLocalRank() ?? 0) % (await countDevices(request.backend));
const { backend, handicap } = await openDevice(request.backend, index);
const ranks = joinRanks();
const device = new Device(backend, handicap, ranks);
const measured = await measure(device, request);
if (ranks.isFirst) process.stdout.write(`${JSON.stringify(measured)}\n`);
ranks.leave();
await device.close();
