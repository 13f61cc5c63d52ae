/** The limits of the device itself. */
import type { Device } from '../src/compute/device.js';
import { kernel, reads, reals, writes } from '../src/compute/kernel.js';
import { randomStream } from '../src/compute/random.js';
import { type Bench, type Figure, ratesOf, timed } from './benchmark.js';

/** Far more than any cache holds. */
const COPY_BYTES = { gpu: 2 ** 30, cpu: 2 ** 28 };

/** Memory that holds only zeros can move faster than real data does. */
const scramble = kernel({
  name: 'scramble',
  parameters: { values: writes(reals(2)), random: randomStream() },
  cost: () => ({ flops: 0, bytes: 8 }),
  body(item, { values, random }) {
    values.store(
      item,
      random.uniformPair(item, 0).map((value) => value.to('single')),
    );
  },
});

const copyKernel = kernel({
  name: 'copy',
  parameters: { to: writes(reals(4)), from: reads(reals(4)) },
  cost: () => ({ flops: 0, bytes: 32 }),
  body: (item, { to, from }) => to.store(item, from.load(item)),
});

/** Both ways are timed, as some drivers copy with an engine that is far slower than the memory. */
export function copies(device: Device): Promise<(Figure & { gigabytesPerSecond: number })[]> {
  async function figure(name: string, work: () => void) {
    const { seconds, gigabytesPerSecond } = ratesOf(await timed(device, work));
    return { name, seconds, gigabytesPerSecond, note: 'read plus written' };
  }

  return device.scope(async () => {
    const { backend, largestBufferBytes } = device.info;
    const length = Math.min(COPY_BYTES[backend === 'cpu' ? 'cpu' : 'gpu'], largestBufferBytes) / 4;
    const [from, to] = [device.array('f32', length), device.array('f32', length)];
    device.launch(scramble, length / 2, { values: from, random: { seed: 1, step: 0, purpose: 0 } });
    return [
      await figure('copy, by the driver', () => to.copyFrom(from)),
      await figure('copy, by a kernel', () => device.launch(copyKernel, length / 4, { to, from })),
    ];
  });
}

const increment = kernel({
  name: 'increment',
  parameters: { counter: writes(reals()) },
  cost: () => ({ flops: 1, bytes: 8 }),
  body: (item, { counter }) => counter.set(item, counter.at(item).add(1)),
});

const LAUNCHES = 100;

export async function launch({ device }: Bench): Promise<Figure[]> {
  const counter = device.array('f32', 1);
  const once = () => device.launch(increment, 1, { counter });
  const many = () => Array.from({ length: LAUNCHES }).forEach(once);
  const recording = device.record(many);
  const readBack = () => {
    once();
    return counter.read();
  };
  return [
    { name: 'launch', seconds: (await timed(device, many)).seconds / LAUNCHES },
    { name: 'launch, replayed', seconds: (await timed(device, () => recording.replay())).seconds / LAUNCHES },
    { name: 'launch and read back', seconds: (await timed(device, readBack)).seconds },
  ];
}
