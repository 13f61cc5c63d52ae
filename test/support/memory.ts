import { expect } from 'vitest';

/** Smaller arrays hold a solver's scalars, whose size does not depend on the job. Estimates leave them out. */
const SMALLEST_FIELD = 1024;

/** The most that `work` holds in fields at once. It runs twice, as a device keeps some scratch from the first time. */
export async function peakBytesOf(device, work: () => Promise<unknown>): Promise<number> {
  await work();
  const { backend, heldBytes } = device;
  const sizes = new Map();
  let [held, peak] = [0, 0];
  device.backend = Object.assign(Object.create(backend), {
    allocate(bytes: number) {
      const memory = backend.allocate(bytes);
      sizes.set(memory, bytes < SMALLEST_FIELD ? 0 : bytes);
      held += sizes.get(memory);
      peak = Math.max(peak, held);
      return memory;
    },
    free(memory) {
      held -= sizes.get(memory) ?? 0;
      sizes.delete(memory);
      backend.free(memory);
    },
  });
  await work().finally(() => (device.backend = backend));
  expect(sizes.size, 'arrays that were not freed').toBe(0);
  expect(device.heldBytes).toBe(heldBytes);
  return peak;
}
