import { expect, it } from 'vitest';
import { JavascriptBackend } from '../../src/compute/cpu/javascript-backend.js';
import { Device } from '../../src/compute/device.js';
import { withEarlyLoads } from '../../src/compute/early-loads.js';
import { integers, kernel, reads, reals, writes } from '../../src/compute/kernel.js';
import { uint, variable } from '../../src/compute/language/index.js';
import { free } from './conformance/tabulate.js';

const tangle = kernel({
  name: 'tangle',
  parameters: { x: reads(reals()), order: reads(integers()), y: writes(reals()) },
  hints: () => ({ registers: 128 }),
  cost: free,
  body(item, { x, order, y }) {
    const place = variable(item);
    y.set(item, x.at(item).mul(2));
    place.set(uint(3).sub(item));
    const terms = [y.at(item), x.at(place.get()), x.at(order.at(item)), x.at(item.add(1)), x.at(item.add(2))];
    y.set(
      item,
      terms.reduce((sum, term) => sum.mul(10).add(term)),
    );
  },
});

it('moves loads ahead, but none past what it depends on', async () => {
  const backend = new JavascriptBackend();
  const compile = backend.compile.bind(backend);
  let kinds: string[] = [];
  backend.compile = (program) => {
    const moved = withEarlyLoads(program, 2);
    kinds = moved.body.at(-1).then.map(({ kind }) => kind);
    return compile(moved);
  };
  const device = new Device(backend);
  const x = device.array('f32', 4).write([1, 2, 3, 4]);
  const [order, y] = [device.array('u32', 2).write([2, 0]), device.array('f32', 2)];
  device.launch(tangle, 2, { x, order, y });

  expect([...(await y.read())]).toEqual([24323, 43134]);
  expect(kinds.slice(0, kinds.indexOf('store')).filter((kind) => kind === 'load')).toHaveLength(3);
});
