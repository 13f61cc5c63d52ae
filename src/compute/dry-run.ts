/** Finds the memory that code needs by running its allocations on a device that only counts them. */
import type { Backend } from './backend.js';
import type { MemoryNeed } from './description.js';
import type { DeviceArray } from './device-array.js';
import { Device } from './device.js';
import { ELEMENT_BYTES, type ElementType } from './program.js';
import { Communicator } from './ranks/communicator.js';
import { firstOf } from './ranks/imagined.js';
import { Mailboxes } from './ranks/mailboxes.js';

function nothing(): void {
  // A dry run moves no data.
}

function unavailable(): never {
  throw new Error('a dry run can allocate, but not compute');
}

const COUNTING: Backend<number> = {
  info: {
    backend: 'cpu',
    name: 'a dry run',
    compiler: 'none',
    memoryBytes: Infinity,
    largestBufferBytes: Infinity,
  },
  // A GPU's, which pads fields the most.
  target: { workgroupSize: 128, subgroupSize: 32, lanes: 32, itemsPerThread: 4, unrolls: [] },
  allocate: (bytes) => bytes,
  free: nothing,
  write: nothing,
  copy: nothing,
  clear: nothing,
  close: nothing,
  read: unavailable,
  compile: unavailable,
  synchronize: () => Promise.resolve(),
};

class DryDevice extends Device {
  readonly need: MemoryNeed = { totalBytes: 0, largestBufferBytes: 0 };
  protected override readonly mostElements = Infinity;
  private readonly mailboxes = new Set<Mailboxes>();

  override array<T extends ElementType>(
    type: T,
    length: number,
    lifetime?: 'scope' | 'device',
  ): DeviceArray<T> {
    const array = super.array(type, length, lifetime);
    const { need } = this;
    need.largestBufferBytes = Math.max(need.largestBufferBytes, length * ELEMENT_BYTES[type]);
    return array;
  }

  /** Mailboxes count, as they are on the device with `cpu` and with a CUDA-aware MPI. */
  override own(...[resource, lifetime]: Parameters<Device['own']>): void {
    super.own(resource, lifetime);
    if (resource instanceof Mailboxes) this.mailboxes.add(resource);
    const staged = [...this.mailboxes].reduce((sum, { bytes }) => sum + 2 * bytes, 0);
    this.need.totalBytes = Math.max(this.need.totalBytes, this.heldBytes + staged);
  }

  override disown(...[resource]: Parameters<Device['disown']>): void {
    super.disown(resource);
    if (resource instanceof Mailboxes) this.mailboxes.delete(resource);
  }

  override launch(): void {
    nothing();
  }

  override onHost(): void {
    nothing();
  }
}

/**
 * The most that `allocate` holds at once, on the first of so many ranks. It may launch kernels, which do not run,
 * but must read nothing back.
 */
export async function memoryOfAllocations(
  allocate: (device: Device) => unknown,
  ranks = 1,
): Promise<MemoryNeed> {
  const device = new DryDevice(COUNTING, undefined, new Communicator(firstOf(ranks)));
  await allocate(device);
  return device.need;
}
