import { HOST_ARRAY, type HostArrays } from './backend.js';
import type { Device } from './device.js';
import { ELEMENT_BYTES, type ElementType, type Precision, type Storage } from './program.js';

/** Numbers in a device's memory. It starts as zeros, and lives until its scope ends or it is freed. */
export class DeviceArray<T extends ElementType = ElementType> {
  private handle: unknown;

  constructor(
    readonly device: Device,
    readonly type: T,
    readonly length: number,
  ) {
    this.handle = device.backend.allocate(this.paddedBytes);
  }

  get elementBytes(): number {
    return ELEMENT_BYTES[this.type];
  }

  get precision(): Precision {
    return this.type === 'f64' ? 'double' : 'single';
  }

  get storage(): Storage {
    return this.type === 'q16' ? 'half' : this.precision;
  }

  /** There is room for a whole last access of four elements, also in an empty array. */
  get paddedBytes(): number {
    return Math.max(1, Math.ceil(this.length / 4)) * 4 * this.elementBytes;
  }

  get isFreed(): boolean {
    return this.handle === undefined;
  }

  get memory(): unknown {
    if (this.isFreed) throw new Error('an array was used after it was freed');
    return this.handle;
  }

  private checkRange(first: number, length: number): void {
    if (first < 0 || first + length > this.length) {
      throw new RangeError(`elements ${first} to ${first + length} are outside an array of ${this.length}`);
    }
  }

  write(values: ArrayLike<number>, first = 0): this {
    this.checkRange(first, values.length);
    const HostArray = HOST_ARRAY[this.type];
    const data = (values instanceof HostArray ? values : new HostArray(values)) as HostArrays[T];
    this.device.enqueue(() => this.device.backend.write(this.memory, first * this.elementBytes, data));
    return this;
  }

  /** Waits for all the work that was queued before. */
  async read(first = 0, length = this.length - first): Promise<HostArrays[T]> {
    this.checkRange(first, length);
    const data = new HOST_ARRAY[this.type](length) as HostArrays[T];
    await this.device.waitFor(() => this.device.backend.read(this.memory, first * this.elementBytes, data));
    return data;
  }

  /** Reads a small array as it now is, and lets `queueMore` give the device work for the time of the wait. */
  async readWhile(queueMore: () => void): Promise<HostArrays[T]> {
    const reading = this.read();
    try {
      queueMore();
    } catch (error) {
      await reading.catch(() => undefined);
      throw error;
    }
    return reading;
  }

  copyFrom(source: DeviceArray<T>): void {
    if (source.type !== this.type || source.length !== this.length)
      throw new TypeError('a copy needs equal arrays');
    const bytes = this.paddedBytes;
    this.device.enqueue(() => this.device.backend.copy(this.memory, source.memory, bytes), 2 * bytes);
  }

  clear(): void {
    this.device.enqueue(() => this.device.backend.clear(this.memory, this.paddedBytes), this.paddedBytes);
  }

  free(): void {
    if (this.isFreed) return;
    const { handle } = this;
    this.handle = undefined;
    this.device.disown(this);
    this.device.backend.free(handle);
  }
}
