import { expect, it } from 'vitest';
import { kernel, list, reads, reals, writes } from '../../src/compute/kernel.js';
import { onEachBackend } from '../support/devices.js';

const addAll = kernel({
  name: 'addAll',
  parameters: { total: writes(reals()), terms: list(reads(reals())) },
  cost: () => ({ flops: 0, bytes: 0 }),
  body: (item, { total, terms }) =>
    total.set(
      item,
      terms.map((term) => term.at(item)).reduce((a, b) => a.add(b)),
    ),
});

await onEachBackend(
  'a kernel with many arrays',
  (device) => {
    it('is refused in plain words if the adapter allows fewer, and the device goes on', async () => {
      const total = device.array('f32', 1);
      const terms = Array.from({ length: 200 }, () => device.array('f32', 1).write([1]));
      expect(() => device.launch(addAll, 1, { total, terms })).toThrow(
        /addAll takes 201 arrays, and this WebGPU adapter allows \d+/,
      );
      device.launch(addAll, 1, { total, terms: terms.slice(0, 7) });
      expect([...(await total.read())]).toEqual([7]);
    });
  },
  ['webgpu'],
);
