/** What a back end provides. `Device` builds everything else on it, once for all of them. */
import type { DeviceInfo } from './description.js';
import type { ElementType, Named, Program, Target } from './program.js';

export interface HostArrays {
  q16: Uint16Array;
  f32: Float32Array;
  f64: Float64Array;
  i32: Int32Array;
  u32: Uint32Array;
}
export type HostArray = HostArrays[ElementType];

export const HOST_ARRAY = {
  q16: Uint16Array,
  f32: Float32Array,
  f64: Float64Array,
  i32: Int32Array,
  u32: Uint32Array,
} as const;

/** Puts work in the device's queue. It may be called any number of times. */
export type Command = () => void;

export interface Launch<Memory> {
  arrays: readonly Memory[];
  /** In the order of the program's uniforms, so the first is the number of workgroups. */
  uniforms: readonly number[];
  /** Flops plus bytes, by which `cpu` tells whether threads are worth waking. */
  work: number;
}

export interface CompiledKernel<Memory> {
  prepare(launch: Launch<Memory>): Command;
}

export interface Batch {
  replay: Command;
  free(): void;
}

/** Tells the time at which the device reaches a point in its queue, without the host waiting there. */
export interface QueueClock<Mark = unknown> {
  /** Of the queue's present end. */
  mark(): Mark;
  /** Waits until the device has reached `to`. */
  secondsBetween(from: Mark, to: Mark): number;
  release(mark: Mark): void;
}

/** In a GPU's own memory, a staging's `bytes` are only for MPI to touch. */
export type StagingPlace = 'host' | 'device';

/** Memory through which the start of an array goes to other ranks, or comes from them. */
export interface Staging<Memory = unknown> {
  readonly bytes: Uint8Array;
  /** Whether its copies wait in a queue, beside the kernels, and are not done at once. */
  readonly isQueued: boolean;
  /** Starts to copy what the work queued so far leaves in `memory`. */
  download(memory: Memory, count: number): void;
  awaitDownload(): void;
  /** It follows the latest download, and comes before any work that is queued later. */
  upload(memory: Memory, count: number): void;
  free(): void;
}

/** Work runs in the order in which it was queued. Offsets are in bytes. */
export interface Backend<Memory = unknown> {
  readonly info: DeviceInfo;
  readonly target: Target;
  readonly clock?: QueueClock;
  /** Filled with zeros. Throws an OutOfMemoryError, here or at the next wait. */
  allocate(bytes: number): Memory;
  free(memory: Memory): void;
  /** Gives up the memory that it keeps for later arrays. */
  trim?(): void;
  /** What is free now, where the driver tells. */
  freeBytes?(): number;
  write(memory: Memory, offset: number, data: HostArray): void;
  /** A small read is queued at once, and need not wait for what is queued before the promise is awaited. */
  read(memory: Memory, offset: number, into: HostArray): Promise<void>;
  /** A back end without it runs on one rank only. */
  stage?(bytes: number, place: StagingPlace): Staging<Memory>;
  /** The driver's own copy. */
  copy(to: Memory, from: Memory, bytes: number): void;
  clear(memory: Memory, bytes: number): void;
  compile(program: Program): CompiledKernel<Memory>;
  /** Joins launches into one, where the driver has a cheaper way than to repeat them. */
  batch?(commands: readonly Command[]): Batch;
  /** Waits for the queue, and throws if anything in it failed. */
  synchronize(): Promise<void>;
  close(): void;
}

export class OutOfMemoryError extends Error {
  override readonly name = 'OutOfMemoryError';
}

/** A back end that this machine lacks, and what would provide it. */
export class UnavailableError extends Error {
  override readonly name = 'UnavailableError';

  constructor(
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}

/** Why a back end is slower than it should be. `auto` takes such a one only as a last resort. */
export interface Handicap {
  problem: string;
  remedy: string;
}

export interface OpenedBackend {
  backend: Backend;
  handicap?: Handicap;
}

/** What the folder of each back end exports from its `open.ts`. What is missing throws an UnavailableError. */
export interface BackendModule {
  /** A quick look, which spares `auto` a slow and noisy search for a GPU that cannot be there. */
  mayHaveHardware?(): boolean;
  deviceCount(): number;
  open(index: number): Promise<OpenedBackend>;
}

/** Every argument of a compiled kernel takes a slot of this many bytes. */
export const SLOT_BYTES = 8;

/** Writes each uniform at the start of its slot, from `firstSlot` on. */
export function packUniforms(
  slots: DataView,
  firstSlot: number,
  uniforms: readonly Named[],
  values: readonly number[],
) {
  uniforms.forEach(({ type }, index) => {
    const offset = (firstSlot + index) * SLOT_BYTES;
    const value = values[index] ?? 0;
    if (type === 'f64') slots.setFloat64(offset, value, true);
    else if (type === 'f32') slots.setFloat32(offset, value, true);
    else slots.setUint32(offset, value, true);
  });
}

/** The slots of a kernel in C or CUDA C: the arrays' addresses, then the uniforms. */
export function packSlots(program: Program, { arrays, uniforms }: Launch<bigint>): Uint8Array {
  const slots = new DataView(new ArrayBuffer((arrays.length + uniforms.length) * SLOT_BYTES));
  arrays.forEach((address, slot) => slots.setBigUint64(slot * SLOT_BYTES, address, true));
  packUniforms(slots, arrays.length, program.uniforms, uniforms);
  return new Uint8Array(slots.buffer);
}
