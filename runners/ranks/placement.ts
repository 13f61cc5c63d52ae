/** Which device a rank opens. The ranks on a node take its GPUs in turn, or share its cores out. */
import { readFileSync } from 'node:fs';
import { availableParallelism, hostname } from 'node:os';
import { crc32 } from 'node:zlib';
import type { Device } from '../../src/compute/device.js';
import { countDevices, openDevice } from '../../src/compute/open.js';
import type { JoinedRanks } from '../../src/compute/ranks/mpi.js';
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

/** Only the first rank knows the placement. `auto` is what it finds, but never `webgpu`, which has no ranks. */
export async function openPlaced(ranks: JoinedRanks, given: Placement | undefined): Promise<Device> {
  const { device, gpus = [], shareOfCores = 1 } = ranks.share(given) as Placement;
  const count = device === 'cpu' ? 0 : await countDevices('cuda').catch(() => 0);
  const backend = device === 'auto' ? ranks.share(count > 0 ? 'cuda' : 'cpu') : device;
  const threads = threadsOf(ranks, shareOfCores);
  process.env.ERGODIC_THREADS ||= String(threads);
  // A launcher that binds GPUs to tasks shows each rank only its own.
  const index = (gpus[ranks.localRank % gpus.length] ?? ranks.localRank) % Math.max(1, count);
  return openDevice(backend, backend === 'cuda' ? index : 0, ranks);
}
