/**
 * Device memory from the driver's pool, in the order of a stream. Plain allocation costs a millisecond and plain
 * freeing waits for the device, which solvers that make their vectors anew cannot afford.
 */
import type { Driver } from './driver.js';
import { receive } from './libraries.js';

const MEMORY_POOLS_SUPPORTED = 115;
const POOL_RELEASE_THRESHOLD = 4;

export interface DeviceMemory {
  allocate(bytes: number): bigint;
  free(memory: bigint): void;
  /** Gives what is not in use back to the driver, for other processes. */
  trim(): void;
}

export function memoryOf(cuda: () => Driver, device: number, stream: bigint): DeviceMemory {
  if (!receive(cuda().cuDeviceGetAttribute, MEMORY_POOLS_SUPPORTED, device)) {
    return {
      allocate: (bytes) => receive(cuda().cuMemAlloc_v2, bytes),
      free(memory) {
        cuda().cuStreamSynchronize(stream);
        cuda().cuMemFree_v2(memory);
      },
      trim: () => undefined,
    };
  }

  const pool = receive(cuda().cuDeviceGetDefaultMemPool, device);
  // By default the pool is emptied at every wait.
  cuda().cuMemPoolSetAttribute(pool, POOL_RELEASE_THRESHOLD, BigUint64Array.of(2n ** 64n - 1n));
  return {
    allocate: (bytes) => receive(cuda().cuMemAllocAsync, bytes, stream),
    free: (memory) => cuda().cuMemFreeAsync(memory, stream),
    trim() {
      cuda().cuStreamSynchronize(stream);
      cuda().cuMemPoolTrimTo(pool, 0);
    },
  };
}
