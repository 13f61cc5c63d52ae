/** The tridiagonal solver on one long system. bench/peers/gtsv.py times cuSPARSE on the same ones. */
import type { Device } from '../src/compute/device.js';
import { BANDS, type Bands, residualOf } from '../src/linalg/tridiagonal/bands.js';
import { convert, type Layout } from '../src/linalg/tridiagonal/layout.js';
import { layoutOn } from '../src/linalg/tridiagonal/solve.js';
import { Spike, TUNING } from '../src/linalg/tridiagonal/spike.js';
import { type Bench, besideCopy, type Figure, sizeClassOf, timed } from './benchmark.js';

const ROWS = { gpu: 2 ** 23, cpu: 2 ** 20 };
const [WARM_UP, SAMPLES] = [20, 21];

/** What is added to the diagonal. All entries are otherwise uniform in (−1, 1). */
const FAMILIES = { dominant: 3, random: 0 };

/** MurmurHash3's finaliser of a Weyl sequence, which the peer can repeat. */
function uniform(index: number): number {
  let bits = Math.imul(index + 1, 0x9e3779b9);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 31 - 1;
}

export function systemOf(rows: number, shift: number): { A: Bands; b: Float64Array } {
  const drawn = (stream: number, offset = 0) =>
    new Float64Array(rows).map((_, row) => uniform(4 * row + stream) + offset);
  const [lower, diagonal, upper] = [drawn(0), drawn(1, shift), drawn(2)];
  lower[0] = upper[rows - 1] = 0;
  return { A: { rows, parts: 1, lower, diagonal, upper }, b: drawn(3) };
}

/** From three bands and a right-hand side in the device's memory, all in the plain layout, to the solution in that. */
export function timeSolve(
  device: Device,
  { A, b }: ReturnType<typeof systemOf>,
  layout: Layout,
  tuning = TUNING,
) {
  return device.scope(async () => {
    const spike = new Spike(device, layout, tuning);
    const inputs = [...BANDS.map((name) => [spike.bands[name], A[name]] as const), [spike.x, b] as const].map(
      ([array, values]) => ({ array, saved: device.array('f64', values.length).write(values) }),
    );
    const solve = device.record(() => {
      spike.arrangeMatrix();
      spike.solve();
    });

    const samples = [];
    while (samples.length < WARM_UP + SAMPLES) {
      device.timings.reset();
      for (const { array, saved } of inputs) array.copyFrom(saved);
      await device.phase('solve', () => solve.replay());
      samples.push(device.timings.totals()[0]?.seconds ?? NaN);
    }
    return {
      seconds: samples.slice(WARM_UP).sort((p, q) => p - q)[(SAMPLES - 1) / 2] as number,
      backwardError: residualOf(A, await spike.x.read(), b).backwardError,
      cured: (await spike.curedPartitions()) / layout.partitions,
    };
  });
}

export async function tridiagonal(bench: Bench): Promise<Figure[]> {
  const { device } = bench;
  const rows = ROWS[sizeClassOf(device)];
  const layout = layoutOn(device, rows, 1);
  const figures: Figure[] = [];
  if (layout.tile > 1) {
    const band = device.array('f64', rows);
    const time = await timed(device, () => convert(device, layout, band));
    figures.push({ ...besideCopy('tridiagonal, layout of one band', time, bench), note: 'a solve has five' });
  }
  for (const [family, shift] of Object.entries(FAMILIES)) {
    const { seconds, backwardError, cured } = await timeSolve(device, systemOf(rows, shift), layout);
    const outcome = `backward error ${backwardError.toExponential(1)}, ${(100 * cured).toFixed(1)}% of partitions by rotations`;
    figures.push({ name: `tridiagonal, ${family}`, seconds, note: `${rows} rows; ${outcome}` });
  }
  return figures;
}
