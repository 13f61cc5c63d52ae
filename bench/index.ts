import type { Device } from '../src/compute/device.js';
import type { Extents } from '../src/lattice/extents.js';
import { Geometry } from '../src/lattice/geometry.js';
import type { Benchmark, Figure } from './benchmark.js';
import { block } from './blocks.js';
import { heatedChannel, wavingChannel } from './channel.js';
import { cosmology } from './cosmology.js';
import { copies, launch, peak } from './device.js';
import { fft } from './fft.js';
import { flow } from './flow.js';
import { gauge } from './gauge.js';
import { multishift } from './multi-shift.js';
import { clover, hop, light, solve } from './lattice.js';
import { direct, tree } from './nbody.js';
import { multigrid, product } from './sparse.js';
import { factor, pivoting } from './factor.js';
import { tridiagonal } from './tridiagonal.js';
import { staggered } from './staggered.js';
import { hmc, rhmc } from './lattice-chains.js';

/** `copy` always runs, as the limit beside which the others stand. */
export const BENCHMARKS = new Map<string, Benchmark>([
  ['copy', () => Promise.resolve([])],
  ['peak', async (bench) => [await bench.peak()]],
  ['launch', launch],
  ['fft', fft],
  ['hop', hop],
  ['solve', solve],
  ['light', light],
  ['block', block],
  ['gauge', gauge],
  ['multishift', multishift],
  ['staggered', staggered],
  ['hmc', hmc],
  ['rhmc', rhmc],
  ['clover', clover],
  ['product', product],
  ['amg', multigrid],
  ['factor', factor],
  ['pivoting', pivoting],
  ['tridiagonal', tridiagonal],
  ['flow', flow],
  ['heated', heatedChannel],
  ['moving', wavingChannel],
  ['direct', direct],
  ['tree', tree],
  ['cosmology', cosmology],
]);

/** Those that have headline figures. */
const HEADLINES = ['peak', 'hop', 'light', 'hmc', 'product', 'amg', 'flow', 'tree', 'cosmology'];

/** With no names, the headline figures. A benchmark gives its figures only at its end, so each is announced. */
export async function* runBenchmarks(
  device: Device,
  { lattice, cubesAlongEdge }: { lattice: Extents; cubesAlongEdge: number | undefined },
  names: readonly string[],
  announce: (name: string) => void,
): AsyncGenerator<Figure> {
  const limits = await copies(device);
  yield* limits;
  const copyBandwidth = Math.max(...limits.map((limit) => limit.gigabytesPerSecond));

  let arithmetic: ReturnType<typeof peak> | undefined;
  const onlyHeadlines = names.length === 0;
  const sizes = { geometry: new Geometry(lattice), cubesAlongEdge, onlyHeadlines };
  const bench = { device, ...sizes, copyBandwidth, peak: () => (arithmetic ??= peak(device)) };
  for (const [name, benchmark] of BENCHMARKS) {
    if (!(onlyHeadlines ? HEADLINES : names).includes(name)) continue;
    announce(name);
    yield* await device.scope(() => benchmark(bench));
  }
}
