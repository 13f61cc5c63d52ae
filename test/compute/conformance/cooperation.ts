import { expect, it } from 'vitest';
import {
  atomics,
  cooperativeKernel,
  integers,
  kernel,
  reads,
  reals,
  writes,
} from '../../../src/compute/kernel.js';
import {
  ballot,
  barrier,
  breakIf,
  forRange,
  loop,
  Real,
  sharedArray,
  sharedAtomics,
  shuffle,
} from '../../../src/compute/language/index.js';
import {
  subgroupReduce,
  subgroupRunningSum,
  uint,
  Uint64,
  variable,
  when,
  withWorkgroupSums,
} from '../../../src/compute/language/index.js';
import { free } from './tabulate.js';

const upTo = (count: number) => Array.from({ length: count }, (_, k) => k);
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function cooperationTests(device) {
  const { workgroupSize, subgroupSize } = device.target;

  it('shares tiles within a workgroup', async () => {
    const count = 256;
    const distances = cooperativeKernel({
      name: 'distances',
      parameters: { points: reads(reals(4)), out: writes(reals()) },
      cost: free,
      body({ group, member, size, items }, { points, out }) {
        const tile = sharedArray('f64', size, 4);
        const item = group.mul(size).add(member);
        const [x] = points.load(item);
        const total = variable(Real.of('double', 0));
        forRange({ below: items, step: size }, (first) => {
          tile.store(member, points.load(first.add(member)));
          barrier();
          forRange({ below: size }, (k) => {
            const [y, , , weight] = tile.load(k);
            total.update((value) => x.sub(y).abs().fma(weight, value));
          });
          barrier();
        });
        out.set(item, total.get());
      },
    });
    const points = device.array('f64', 4 * count).write(upTo(count).flatMap((k) => [k * k, 0, 0, k % 5]));
    const out = device.array('f64', count);
    device.launch(distances, count, { points, out });
    const expected = upTo(count).map((i) => sum(upTo(count).map((j) => Math.abs(i * i - j * j) * (j % 5))));
    expect([...(await out.read())]).toEqual(expected);
  });

  it('loops with barriers until a value in shared memory says stop', async () => {
    const countDown = cooperativeKernel({
      name: 'countDown',
      parameters: { out: writes(integers()) },
      cost: free,
      groups: (items) => items,
      body({ group, member, size }, { out }) {
        const left = sharedArray('u32', 1);
        const rounds = variable(uint(0));
        when(member.eq(0), () => left.set(0, group));
        loop(() => {
          const now = left.uniformAt(0);
          breakIf(now.eq(0));
          when(member.eq(now.rem(size)), () => left.set(0, now.sub(1)));
          rounds.update((count) => count.add(1));
          barrier();
        });
        when(member.eq(size - 1), () => out.set(group, rounds.get()));
      },
    });
    const out = device.array('u32', 9);
    device.launch(countDown, 9, { out });
    expect([...(await out.read())]).toEqual(upTo(9));
  });

  it('shuffles, votes and sums within a subgroup', async () => {
    const count = 2 * workgroupSize;
    const valueOf = (item: number) => 2 ** 30 + ((item * 7) % 11);
    const exchange = cooperativeKernel({
      name: 'exchange',
      parameters: { values: reads(integers()), out: writes(reals(4)), votes: writes(integers(2)) },
      cost: free,
      body({ group, member, size, lane }, { values, out, votes }) {
        const item = group.mul(size).add(member);
        const value = values.at(item);
        const wide = value.toReal('double');
        out.store(item, [
          shuffle(wide, uint(subgroupSize - 1).sub(lane)),
          subgroupReduce(wide, (a, b) => a.add(b)),
          subgroupRunningSum(wide),
          subgroupReduce(value, (a, b) => a.max(b)).toReal('double'),
        ]);
        const { low, high } = ballot(value.and(1).eq(1));
        votes.store(item, [low, high]);
      },
    });
    const values = device.array('u32', count).write(upTo(count).map(valueOf));
    const [out, votes] = [device.array('f64', 4 * count), device.array('u32', 2 * count)];
    device.launch(exchange, count, { values, out, votes });

    const peersOf = (item: number) =>
      upTo(subgroupSize).map((lane) => valueOf(item - (item % subgroupSize) + lane));
    const expected = upTo(count).flatMap((item) => {
      const [peers, lane] = [peersOf(item), item % subgroupSize];
      return [peers.at(-1 - lane), sum(peers), sum(peers.slice(0, lane + 1)), Math.max(...peers)];
    });
    expect([...(await out.read())]).toEqual(expected);
    const masks = upTo(count).map((item) =>
      peersOf(item).reduce((mask, v, lane) => mask | (BigInt(v & 1) << BigInt(lane)), 0n),
    );
    expect([...new BigUint64Array((await votes.read()).buffer)]).toEqual(masks);
  });

  it('updates integers atomically, from every thread at once', async () => {
    const count = 100_000;
    const contend = kernel({
      name: 'contend',
      parameters: { cells: atomics(), signed: atomics(), wide: atomics(), tickets: writes(integers(2)) },
      // A large declared cost makes cpu use its threads.
      cost: () => ({ flops: 1000, bytes: 0 }),
      body(item, { cells, signed, wide, tickets }) {
        tickets.store(item, [cells.atomic('add', 0, 1), cells.atomic('exchange', 1, item.add(1))]);
        cells.atomic('max', 2, item.add(2 ** 31));
        cells.atomic('or', 3, uint(1).shl(item.rem(20)));
        signed.atomic('min', 0, item.as('i32').neg());
        new Uint64(item.add(0xfff00000), uint(1)).addAtomicallyTo(wide, 1);
      },
    });
    const arrays = {
      cells: device.array('u32', 4),
      signed: device.array('i32', 1),
      wide: device.array('u32', 4),
    };
    const tickets = device.array('u32', 2 * count);
    device.launch(contend, count, { ...arrays, tickets });

    const [added, last, largest, bits] = await arrays.cells.read();
    const drawn = await tickets.read();
    expect([added, largest, bits]).toEqual([count, 2 ** 31 + count - 1, 2 ** 20 - 1]);
    expect(drawn.filter((_, k) => k % 2 === 0).sort()).toEqual(Uint32Array.from(upTo(count)));
    expect(Uint32Array.from([...drawn.filter((_, k) => k % 2 === 1), last]).sort()).toEqual(
      Uint32Array.from(upTo(count + 1)),
    );
    expect([...(await arrays.signed.read())]).toEqual([1 - count]);
    const total = BigInt(count) * 0x1fff00000n + BigInt(sum(upTo(count)));
    expect([...new BigUint64Array((await arrays.wide.read()).buffer)]).toEqual([0n, total]);
  });

  it('builds any atomic update from compare-and-exchange', async () => {
    const multiply = kernel({
      name: 'multiply',
      parameters: { product: atomics() },
      cost: () => ({ flops: 1000, bytes: 0 }),
      body(item, { product }) {
        loop(() => {
          const seen = product.at(0);
          breakIf(product.compareExchange(0, seen, seen.mul(item.mul(2).add(1))));
        });
      },
    });
    const product = device.array('u32', 1).write([1]);
    device.launch(multiply, 2000, { product });
    expect([...(await product.read())]).toEqual([
      upTo(2000).reduce((p, k) => Math.imul(p, 2 * k + 1) >>> 0, 1),
    ]);
  });

  it('sums over a workgroup, round after round', async () => {
    const rounds = cooperativeKernel({
      name: 'rounds',
      parameters: { out: writes(reals()) },
      cost: free,
      groups: () => 1,
      body({ member, items }, { out }) {
        forRange({ below: items }, (round) => {
          withWorkgroupSums([member.add(round).toReal('single')], ([total]) => out.set(round, total));
        });
      },
    });
    const out = device.array('f32', 200);
    device.launch(rounds, 200, { out });
    expect([...(await out.read())]).toEqual(
      upTo(200).map((round) => sum(upTo(workgroupSize)) + round * workgroupSize),
    );
  });

  it('counts into a histogram in shared memory', async () => {
    const [count, bins] = [1000, 7];
    const histogram = cooperativeKernel({
      name: 'histogram',
      parameters: { totals: atomics() },
      cost: free,
      body({ group, member, size, items }, { totals }) {
        const counts = sharedAtomics('u32', bins);
        const eachBin = (body) => forRange({ from: member, below: bins, step: size }, body);
        const item = group.mul(size).add(member);
        eachBin((bin) => counts.set(bin, 0));
        barrier();
        when(item.lt(items), () => counts.atomic('add', item.mul(item).rem(bins), 1));
        barrier();
        eachBin((bin) => totals.atomic('add', bin, counts.at(bin)));
      },
    });
    const totals = device.array('u32', bins);
    device.launch(histogram, count, { totals });
    const expected = upTo(bins).map(
      (bin) => upTo(count).filter((item) => (item * item) % bins === bin).length,
    );
    expect([...(await totals.read())]).toEqual(expected);
  });
}
