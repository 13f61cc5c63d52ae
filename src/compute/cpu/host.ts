/** What the two forms of the `cpu` back end share. */
import { cpus, totalmem } from 'node:os';
import type { DeviceInfo } from '../description.js';
import type { Target } from '../program.js';

/** A workgroup is one thread, and a field keeps each item's components together. */
export const HOST_TARGET: Omit<Target, 'unrolls'> = {
  workgroupSize: 1,
  subgroupSize: 1,
  lanes: 1,
  itemsPerThread: 64,
};

export function describeHost(compiler: string, largestBufferBytes: number): DeviceInfo {
  // A container or a batch allocation may allow less than the machine has.
  const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    backend: 'cpu',
    name: cpus()[0]?.model.trim() ?? process.arch,
    compiler,
    memoryBytes,
    largestBufferBytes: Math.min(memoryBytes, largestBufferBytes),
  };
}
