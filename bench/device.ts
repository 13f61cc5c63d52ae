/** The limits of the device itself. */
import type { Device } from '../src/compute/device.js';
import { kernel, reads, real, reals, writes } from '../src/compute/kernel.js';
import { forRange, type Int, privateArray, uint } from '../src/compute/language/index.js';
import type { Target } from '../src/compute/program.js';
import { randomStream } from '../src/compute/random.js';
import { type Bench, type Figure, ratesOf, sizeClassOf, timed } from './benchmark.js';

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
    const length = Math.min(COPY_BYTES[sizeClassOf(device)], device.info.largestBufferBytes) / 4;
    const [from, to] = [device.array('f32', length), device.array('f32', length)];
    device.launch(scramble, length / 2, { values: from, random: { seed: 1, step: 0, purpose: 0 } });
    return [
      await figure('copy, by the driver', () => to.copyFrom(from)),
      await figure('copy, by a kernel', () => device.launch(copyKernel, length / 4, { to, from })),
    ];
  });
}

/** Independent chains hide the latency of a multiply-add, and so many links in a row the cost of the loop. */
const [CHAINS, LINKS, ROUNDS] = [12, 16, 64];
const PEAK_ITEMS = { gpu: 2 ** 22, cpu: 2 ** 10 };

/** On `cpu` each chain has so many numbers side by side, for the compiler to make vectors of. */
const slotsOn = ({ workgroupSize }: Target) => (workgroupSize === 1 ? 64 : 1);

const multiplyAndAdd = (slots: number) =>
  kernel({
    name: 'multiplyAndAdd',
    parameters: { sums: writes(reals()), factor: real('single') },
    cost: () => ({ flops: 2 * CHAINS * LINKS * ROUNDS * slots, bytes: 4 }),
    body(item, { sums, factor }) {
      const forEachSlot = (visit: (slot: Int) => void) =>
        slots === 1 ? visit(uint(0)) : forRange({ below: slots }, visit);
      const chains = Array.from({ length: CHAINS }, () => privateArray('f32', slots));
      forEachSlot((slot) =>
        chains.forEach((chain, k) => chain.set(slot, item.add(slot).add(k).toReal('single'))),
      );
      forRange({ below: ROUNDS }, () =>
        forEachSlot((slot) => {
          let values = chains.map((chain) => chain.at(slot));
          for (let link = 0; link < LINKS; link++) values = values.map((x) => x.fma(factor, 0.5));
          values.forEach((x, k) => chains[k]?.set(slot, x));
        }),
      );
      forEachSlot((slot) =>
        sums.set(
          item,
          chains.reduce((sum, chain) => sum.add(chain.at(slot)), sums.at(item)),
        ),
      );
    },
  });

export function peak(device: Device): Promise<Figure & { gigaflops: number }> {
  return device.scope(async () => {
    const chains = multiplyAndAdd(slotsOn(device.target));
    const sums = device.array('f32', PEAK_ITEMS[sizeClassOf(device)]);
    const time = await timed(device, () => device.launch(chains, sums.length, { sums, factor: -0.999 }));
    return {
      name: 'peak of arithmetic',
      seconds: time.seconds,
      gigaflops: ratesOf(time).gigaflops,
      note: 'single',
    };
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
