import type { Device } from '../device.js';
import { kernel, reads, reals, writes } from '../kernel.js';

const SAMPLES = 256;

const sumAndProduct = kernel({
  name: 'sumAndProduct',
  parameters: { operands: reads(reals(2)), results: writes(reals(2)) },
  cost: () => ({ flops: 2, bytes: 32 }),
  body(item, { operands, results }) {
    const [a, b] = operands.load(item);
    if (a && b) results.store(item, [a.add(b), a.mul(b)]);
  },
});

/** Whether the error terms of sums and products survive this driver's shader compiler. */
export function addsAndMultipliesInDouble(device: Device): Promise<boolean> {
  return device.scope(async () => {
    const values = Float64Array.from({ length: 2 * SAMPLES }, (_, index) => Math.sqrt(index + 2));
    const operands = device.array('f64', values.length).write(values);
    const results = device.array('f64', values.length);
    device.launch(sumAndProduct, SAMPLES, { operands, results });
    return (await results.read()).every((result, index) => {
      const [a = 0, b = 0] = values.subarray(index - (index % 2));
      return Math.abs(result / (index % 2 === 0 ? a + b : a * b) - 1) < 1e-13;
    });
  });
}
