import type { Staging } from '../backend.js';

interface HostMemory<Memory> {
  copyOut(memory: Memory, into: Uint8Array): void;
  copyIn(memory: Memory, from: Uint8Array): void;
}

/** On `cpu` every copy is done at once. */
export function immediateStaging<Memory>(size: number, host: HostMemory<Memory>): Staging<Memory> {
  const bytes = new Uint8Array(size);
  return {
    bytes,
    isQueued: false,
    download: (memory, count) => host.copyOut(memory, bytes.subarray(0, count)),
    awaitDownload: () => undefined,
    upload: (memory, count) => host.copyIn(memory, bytes.subarray(0, count)),
    free: () => undefined,
  };
}
