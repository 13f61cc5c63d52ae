import { expect, it } from 'vitest';
import { OutOfMemoryError } from '../../../src/compute/backend.js';
import { cooperativeKernel, integer, integers, kernel, reads, writes } from '../../../src/compute/kernel.js';
import { when } from '../../../src/compute/language/index.js';
import { free } from './tabulate.js';

const affine = kernel({
  name: 'affine',
  parameters: { y: writes(integers()), a: integer(), x: reads(integers()) },
  cost: () => ({ flops: 2, bytes: 12 }),
  body: (item, { y, a, x }) => y.set(item, y.at(item).mul(a).add(x.at(item))),
});

export function queueTests(device) {
  const arrayOf = (...values: number[]) => device.array('u32', values.length).write(values);

  it('runs writes, launches, copies and clears in order', async () => {
    const [x, y, kept] = [arrayOf(1, 2, 3), arrayOf(1, 1, 1), arrayOf(9, 9, 9)];
    device.launch(affine, 3, { y, a: 10, x });
    x.write([7], 1);
    device.launch(affine, 2, { y, a: 10, x });
    kept.copyFrom(y);
    y.clear();
    device.launch(affine, 3, { y, a: 10, x });
    expect([...(await kept.read()), ...(await y.read(1, 2))]).toEqual([111, 127, 13, 7, 3]);
  });

  it('reads an array as it was before the work that is queued meanwhile', async () => {
    const [x, y] = [arrayOf(1), arrayOf(2)];
    const before = await y.readWhile(() => device.launch(affine, 1, { y, a: 10, x }));
    expect([...before, ...(await y.read())]).toEqual([2, 21]);
    await expect(y.readWhile(() => y.write([1, 2]))).rejects.toThrow(RangeError);
    expect([...(await y.read())]).toEqual([21]);
  });

  it('keeps the numbers of each launch, however many are queued', async () => {
    const [x, y] = [arrayOf(1), arrayOf(0)];
    let expected = 0;
    for (let a = 1; a < 1000; a += 2) {
      device.launch(affine, 1, { y, a, x });
      expected = (Math.imul(expected, a) + 1) >>> 0;
    }
    expect([...(await y.read())]).toEqual([expected]);
  });

  it('replays a recording on the arrays as they then are, and charges its cost to the phase', async () => {
    const [x, y] = [arrayOf(1), arrayOf(0)];
    const recording = device.record(() => [10, 100].forEach((a) => device.launch(affine, 1, { y, a, x })));
    expect([...(await y.read())]).toEqual([0]);

    device.timings.reset();
    await device.phase('outer', async () => {
      recording.replay();
      x.write([2]);
      await device.phase('inner', () => recording.replay());
      await device.phase('inner', () => recording.replay());
    });
    expect([...(await y.read())]).toEqual([101_202_202]);
    const phases = Object.fromEntries(device.timings.totals().map(({ phase, ...rest }) => [phase, rest]));
    expect(phases).toMatchObject({
      outer: { calls: 1, flops: 4, bytes: 24 },
      inner: { calls: 2, flops: 8, bytes: 48 },
    });
  });

  it('launches more workgroups than one dimension of a dispatch holds', async () => {
    const number = cooperativeKernel({
      name: 'number',
      parameters: { out: writes(integers()) },
      cost: free,
      groups: (items) => items,
      body: ({ group, member }, { out }) => when(member.eq(0), () => out.set(group, group.add(1))),
    });
    const out = device.array('u32', 70_010);
    device.launch(number, 70_000, { out });
    expect(await out.read()).toEqual(
      Uint32Array.from({ length: 70_010 }, (_, k) => (k < 70_000 ? k + 1 : 0)),
    );
  });

  it('moves arrays larger than its staging memory', async () => {
    const values = Float64Array.from({ length: 2_500_000 }, (_, k) => k + 2 ** -20);
    const back = await device.scope(() => device.array('f64', values.length).write(values).read());
    expect(Buffer.from(back.buffer).equals(Buffer.from(values.buffer))).toBe(true);
  });

  it('refuses misuse alike on every back end', async () => {
    const x = arrayOf(1);
    expect(() => device.launch(affine, 1, { y: x, a: 1, x })).toThrow(/two parameters/);
    expect(() => x.write([1, 2])).toThrow(RangeError);
    expect(() => device.record(() => x.clear())).toThrow(/only launches/);
    expect(() => device.array('f64', 2 ** 40)).toThrow(OutOfMemoryError);
    const misnamed = kernel({ name: 'a(); b', parameters: {}, cost: free, body: () => undefined });
    expect(() => device.launch(misnamed, 1, {})).toThrow(/must be an identifier/);
    const y = arrayOf(0);
    const recording = device.record(() => device.launch(affine, 1, { y, a: 1, x }));
    const dropped = device.record(() => device.launch(affine, 1, { y, a: 1, x }));
    dropped.free();
    expect(() => dropped.replay()).toThrow(/freed/);
    expect(() => device.launch(affine, 1, { y, a: -1, x })).toThrow(/given -1 for a parameter of type u32/);
    y.free();
    expect(() => recording.replay()).toThrow(/freed/);
    const escaped = await device.scope(() => arrayOf(1));
    await expect(escaped.read()).rejects.toThrow(/freed/);
  });

  it('stops at the next wait once its signal aborts, and then works on', async () => {
    const x = arrayOf(5);
    const controller = new AbortController();
    setImmediate(() => controller.abort(new Error('enough')));
    const endless = async () => {
      for (;;) await x.read();
    };
    await expect(device.interruptible(controller.signal, endless)).rejects.toThrow('enough');
    expect([...(await x.read())]).toEqual([5]);
  });
}
