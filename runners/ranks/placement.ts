/** Which device a rank opens. The ranks on a node take its GPUs in turn, or share its cores out. */
import { readFileSync } from 'node:fs';
import { availableParallelism, hostname } from 'node:os';
import { crc32 } from 'node:zlib';
import { Device } from '../../src/compute/device.js';
import { countDevices, openDevice } from '../../src/compute/open.js';
import { type JoinedRanks, joinRanks } from '../../src/compute/ranks/mpi.js';
import { launcherLocalRank } from '../../src/compute/ranks/settings.js';
import { InputError } from '../../src/io/input-error.js';
import type { Placement } from './protocol.js';

/** Names the cores that this process may run on. Only Linux binds processes to some. */
function ownCores(): string {
  const status = process.platform === 'linux' ? readFileSync('/proc/self/status', 'utf8') : '';
  return `${hostname()} ${/^Cpus_allowed:.*/m.exec(status)?.[0] ?? ''}`;
}

/** Where the launcher has bound each rank to cores of its own, it has them all. */
function threadsOf(ranks: JoinedRanks, shareOfCores: number): number {
  const mine = crc32(ownCores());
  const sharers = ranks.gatherAll(Uint32Array.of(mine)).filter((cores) => cores === mine).length;
  return Math.max(1, Math.floor((availableParallelism() * shareOfCores) / sharers));
}

/** Undefined where the rank is to compute on the processor. `auto` never takes `webgpu`, which has no ranks. */
async function gpuOf({ device, gpus = [] }: Placement, localRank: number): Promise<number | undefined> {
  const count = device === 'cpu' ? 0 : await countDevices('cuda').catch(() => 0);
  if (count === 0 && device !== 'cuda') return undefined;
  // A launcher that binds GPUs to tasks shows each rank only its own.
  return (gpus[localRank % gpus.length] ?? localRank) % Math.max(1, count);
}

/** A CUDA-aware MPI must find the rank's GPU current as it starts, so that is opened first where it is known. */
async function openEarly(placement: Placement) {
  const localRank = launcherLocalRank();
  const gpu = localRank === undefined ? undefined : await gpuOf(placement, localRank);
  return gpu === undefined ? undefined : { gpu, device: await openDevice('cuda', gpu) };
}

/** Joins the other ranks, and opens this one's device. */
export async function takePlace(placement: Placement): Promise<{ ranks: JoinedRanks; device: Device }> {
  const early = await openEarly(placement);
  const ranks = joinRanks();
  const gpu = await gpuOf(placement, ranks.localRank);
  if (ranks.share(gpu === undefined) !== (gpu === undefined))
    throw new InputError('only some of the ranks have a GPU; choose their nodes anew, or the cpu back end');
  const threads = threadsOf(ranks, placement.shareOfCores ?? 1);
  process.env.ERGODIC_THREADS ||= String(threads);

  if (early && early.gpu === gpu)
    return { ranks, device: new Device(early.device.backend, undefined, ranks) };
  await early?.device.close();
  return { ranks, device: await openDevice(gpu === undefined ? 'cpu' : 'cuda', gpu, ranks) };
}
