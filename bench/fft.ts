/** The real Fourier transform of a cube, which makes one pass over memory for each axis. */
import { FourierGrid, fourierGridBytes, modeCount } from '../src/compute/fft.js';
import { kernel, reals, writes } from '../src/compute/kernel.js';
import type { Precision } from '../src/compute/program.js';
import { randomStream } from '../src/compute/random.js';
import { type Bench, besideCopy, type Figure, sizeClassOf, timed } from './benchmark.js';

const SIDES = { gpu: [360, 512, 1024], cpu: [180, 256] };

const fillWithNoise = kernel({
  name: 'fillWithNoise',
  parameters: { values: writes(reals(2)), random: randomStream() },
  cost: ({ values }) => ({ flops: 0, bytes: 2 * values.elementBytes }),
  body(item, { values, random }) {
    values.store(
      item,
      random.uniformPair(item, 0).map((value) => value.to(values.precision)),
    );
  },
});

/** Repeated transforms would overflow, so each starts from fresh noise, whose cost is taken off. */
async function figuresAt(bench: Bench, side: number, precision: Precision): Promise<Figure[]> {
  const { device } = bench;
  const grid = new FourierGrid(device, side, precision);
  const random = { seed: 1, step: 0, purpose: 0 };
  const fill = () => device.launch(fillWithNoise, modeCount(side), { values: grid.values, random });
  const filling = await timed(device, fill);
  const figures = [];
  for (const direction of ['forward', 'inverse'] as const) {
    const { seconds, flops, bytes } = await timed(device, () => {
      fill();
      grid[direction]();
    });
    const time = { seconds: seconds - filling.seconds, flops, bytes: bytes - filling.bytes };
    figures.push(besideCopy(`FFT ${side}^3 ${direction}, ${precision}`, time, bench));
  }
  return figures;
}

export async function fft(bench: Bench): Promise<Figure[]> {
  const { device } = bench;
  const { largestBufferBytes, memoryBytes } = device.info;
  const figures = [];
  for (const precision of ['single', 'double'] as const) {
    for (const side of SIDES[sizeClassOf(device)]) {
      if (fourierGridBytes(side, precision) > Math.min(largestBufferBytes, memoryBytes / 2)) continue;
      figures.push(...(await device.scope(() => figuresAt(bench, side, precision))));
    }
  }
  return figures;
}
