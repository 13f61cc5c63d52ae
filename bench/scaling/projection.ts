/** The model's weak-scaling efficiencies for a cluster, from what can be measured on one of its devices. */
import type { BackendName } from '../../src/compute/description.js';
import type { Device } from '../../src/compute/device.js';
import { openDevice } from '../../src/compute/open.js';
import { line, milliseconds, percent } from './columns.js';
import { iterationOf, LEAST_SECONDS, loadOf } from './inputs.js';
import { type Iteration, iterationSeconds, loadOn, type Network, treeSeconds } from './model.js';
import type { Measured } from './rank.js';
import type { TreeScaling } from './tree.js';
import { wilsonScaling } from './wilson.js';

const RANKS = [8, 16, 64, 256];
/** From here on all four directions are split, so a rank's own work stays the same. */
const FULLY_SPLIT = 16;

/** Assumed, for each device. The latency includes the cost of calling MPI from JavaScript. */
const NETWORKS: (Network & { name: string; takesGpuMemory: boolean })[] = [
  { name: '25G Ethernet', latency: 50e-6, bandwidth: 2.8e9, takesGpuMemory: false },
  { name: '200G IB', latency: 15e-6, bandwidth: 23e9, takesGpuMemory: false },
  { name: '400G direct', latency: 15e-6, bandwidth: 46e9, takesGpuMemory: true },
];

async function wilson(device: Device, extent: number): Promise<string[]> {
  const one = await wilsonScaling(device, extent, { leastSeconds: LEAST_SECONDS });
  const measured = new Map<string, Iteration>();
  const rows = [];
  for (const network of NETWORKS) {
    const efficiencies = [];
    for (const ranks of RANKS) {
      const [split, { takesGpuMemory }] = [Math.min(ranks, FULLY_SPLIT), network];
      const key = `${split} ranks, by ${takesGpuMemory ? "the device's" : "the host's"} memory`;
      const own = measured.get(key) ?? (await iterationOf(device, extent, split, takesGpuMemory));
      measured.set(key, own);
      efficiencies.push(percent(one.seconds / iterationSeconds(own, ranks, network)));
    }
    rows.push(line(network.name, ...efficiencies));
  }
  const inputs = [...measured].map(
    ([key, { seconds, hiddenSeconds, exchanges, bytes, sums }]) =>
      `  ${key}: T₀ = ${milliseconds(seconds)}, h = ${milliseconds(hiddenSeconds)}, ` +
      `E = ${exchanges.toFixed(1)}, b = ${(bytes / exchanges / 1e6).toPrecision(3)} MB, S = ${sums.toFixed(1)}`,
  );
  const title = `Wilson solve, ${extent}⁴ sites a rank; on one rank an iteration takes ${milliseconds(one.seconds)}`;
  return ['', title, ...inputs, line('ranks', ...RANKS), ...rows];
}

function tree(runs: ReadonlyMap<number, Measured>): string[] {
  const one = runs.get(1)?.tree?.real;
  if (!one || runs.size < 2) return [];
  const loads = new Map([...runs].map(([ranks, run]) => [ranks, loadOf(run.tree?.real as TreeScaling, one)]));
  const inputs = [...loads].map(
    ([ranks, { work, bytes, messages }]) =>
      `  ${ranks} ranks: w = ${work.toFixed(2)}, B = ${(bytes / 1e6).toPrecision(3)} MB, m = ${messages.toFixed(0)}`,
  );
  const rows = NETWORKS.map((network) =>
    line(
      network.name,
      ...RANKS.map((ranks) => percent(one.seconds / treeSeconds(one.seconds, loadOn(ranks, loads), network))),
    ),
  );
  const title = `Tree; on one rank an evaluation takes ${milliseconds(one.seconds)}`;
  return ['', title, ...inputs, line('ranks', ...RANKS), ...rows];
}

/** The ranks of `runs` may have shared one device, as only their counts are used. */
export async function* projection(
  backend: BackendName,
  extents: readonly number[],
  runs: ReadonlyMap<number, Measured>,
): AsyncGenerator<string> {
  const device = await openDevice(backend);
  yield `A MODEL of weak-scaling efficiency, for devices like this ${device.info.name}`;
  yield* tree(runs);
  for (const extent of extents) yield* await wilson(device, extent);
  await device.close();
}
