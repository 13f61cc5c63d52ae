/** What a benchmark is, and how work on a device is timed. */
import { misfit, type PhaseTiming } from '../src/compute/description.js';
import type { Device } from '../src/compute/device.js';
import type { Cost } from '../src/compute/kernel.js';
import { type Job, memoryOf } from '../src/kinds/job.js';
import type { Geometry } from '../src/lattice/geometry.js';

export interface Figure {
  name: string;
  /** For one launch, solve or trajectory. */
  seconds: number;
  gigaflops?: number;
  gigabytesPerSecond?: number;
  /** As a fraction of a limit that was measured in the same run. */
  share?: { value: number; of: string };
  note?: string;
}

export interface Bench {
  device: Device;
  geometry: Geometry;
  /** Of the mesh of a flow or a solid, in place of the usual sizes. */
  cubesAlongEdge: number | undefined;
  /** The bandwidth of the faster copy, read plus written, in GB/s. */
  copyBandwidth: number;
  /** The rate of multiply-adds in single precision, measured when it is first asked for. */
  peak(): Promise<Figure & { gigaflops: number }>;
  /** Whether to leave out all but a benchmark's headline figures. */
  onlyHeadlines: boolean;
}

export type Benchmark = (bench: Bench) => Promise<Figure[]>;

export type Timed = Cost & { seconds: number };

/** Which sizes suit the device. An adapter that is emulated in software counts as a processor. */
export function sizeClassOf({ info, handicap }: Device): 'cpu' | 'gpu' {
  return info.backend === 'cpu' || handicap ? 'cpu' : 'gpu';
}

export async function fitsOn({ info }: Device, job: Job): Promise<boolean> {
  return !misfit(await memoryOf(job, new Map()), info);
}

/** Of some phases together, for one of so many repeats. */
export function totalOf(phases: readonly PhaseTiming[], repeats = 1): Timed {
  const mean = (key: keyof Timed) => phases.reduce((sum, phase) => sum + phase[key], 0) / repeats;
  return { seconds: mean('seconds'), flops: mean('flops'), bytes: mean('bytes') };
}

/** Those that take 2% of the time or more. */
export function describeShares(phases: readonly PhaseTiming[]): string {
  const whole = totalOf(phases).seconds;
  return phases
    .filter(({ seconds }) => seconds >= 0.02 * whole)
    .map(({ phase, seconds }) => `${phase} ${Math.round((100 * seconds) / whole)}%`)
    .join(', ');
}

const SAMPLES = 5;
const SAMPLE_SECONDS = 0.2;

/** Under Vulkan an idle GPU drops to a sixth of its clock rate, and takes some 0.3 s of work to come back. */
const WARM_UP_SECONDS = 1;

/** One sample: the mean of `repeats` runs of `work`, without waiting in between. */
export async function timedOnce(device: Device, work: () => unknown, repeats = 1): Promise<Timed> {
  device.timings.reset();
  await device.phase('benchmark', async () => {
    for (let turn = 0; turn < repeats; turn++) await work();
  });
  return totalOf(device.timings.totals(), repeats);
}

/**
 * The median time of `work`, with the cost that its kernels declared. A sample repeats it for some 0.2 s without
 * waiting in between. Compiling and warming up do not count.
 */
export async function timed(device: Device, work: () => unknown): Promise<Timed> {
  const sample = (repeats: number) => timedOnce(device, work, repeats);
  await sample(1);
  let repeats = 1;
  for (let warmed = 0; warmed < WARM_UP_SECONDS;) {
    const { seconds } = await sample(repeats);
    warmed += seconds * repeats;
    repeats = Math.ceil(SAMPLE_SECONDS / seconds);
  }
  const samples = [];
  while (samples.length < SAMPLES) samples.push(await sample(repeats));
  return samples.sort((a, b) => a.seconds - b.seconds)[(SAMPLES - 1) / 2] as Timed;
}

export function ratesOf({ seconds, flops, bytes }: Timed) {
  return { seconds, gigaflops: flops / seconds / 1e9, gigabytesPerSecond: bytes / seconds / 1e9 };
}

/** For work that memory bounds. */
export function besideCopy(name: string, time: Timed, { copyBandwidth }: Bench): Figure {
  const rates = ratesOf(time);
  return { name, ...rates, share: { value: rates.gigabytesPerSecond / copyBandwidth, of: 'copy' } };
}

/** For work that arithmetic bounds. */
export async function besidePeak(name: string, time: Timed, bench: Bench): Promise<Figure> {
  const peak = await bench.peak();
  const { seconds, gigaflops } = ratesOf(time);
  return { name, seconds, gigaflops, share: { value: gigaflops / peak.gigaflops, of: 'peak' } };
}
