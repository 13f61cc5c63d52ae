/** A device as physics sees it: arrays, launches, replays and timed phases, alike on every back end. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  type Backend,
  type Command,
  type CompiledKernel,
  type Handicap,
  OutOfMemoryError,
} from './backend.js';
import { type DeviceInfo, formatBytes } from './description.js';
import { DeviceArray } from './device-array.js';
import type { Bindings, Cost, Kernel } from './kernel.js';
import { recordProgram } from './language/recorder.js';
import { type ArrayDeclaration, arraysIn, ELEMENT_BYTES, type ElementType, type Target } from './program.js';
import { Timings } from './timings.js';

/** The `cpu` and `cuda` back ends never wait on the event loop, so it is given a turn this often. */
const TURN_INTERVAL_MS = 20;

/** Kernels index in 32 bits. */
export const MOST_ELEMENTS = 2 ** 32 - 1;

interface Resource {
  free(): void;
}

interface Variant {
  compiled: CompiledKernel<unknown>;
  arrays: readonly ArrayDeclaration[];
}

export interface Recording extends Resource {
  /** Queues the recorded launches again, with the same arrays and numbers. */
  replay(): void;
}

export class Device {
  readonly info: DeviceInfo;
  readonly target: Target;
  readonly timings: Timings;
  protected readonly mostElements: number = MOST_ELEMENTS;
  private readonly variants = new WeakMap<object, Map<string, Variant>>();
  private readonly scopes = [new Set<Resource>()];
  private recorded: { commands: Command[]; arrays: DeviceArray[]; cost: Cost } | undefined;
  private signal: AbortSignal | undefined;
  private busy = false;
  private lastTurn = 0;

  constructor(
    readonly backend: Backend,
    readonly handicap?: Handicap,
  ) {
    this.info = backend.info;
    this.target = backend.target;
    this.timings = new Timings(backend.clock);
  }

  /** It is freed when the innermost `scope` ends, or with the device if its `lifetime` is that. */
  array<T extends ElementType>(
    type: T,
    length: number,
    lifetime: 'scope' | 'device' = 'scope',
  ): DeviceArray<T> {
    const bytes = length * ELEMENT_BYTES[type];
    if (bytes > this.info.largestBufferBytes || length > this.mostElements) {
      throw new OutOfMemoryError(`${this.info.name} cannot hold an array of ${formatBytes(bytes)}`);
    }
    const array = new DeviceArray(this, type, length);
    this.busy = true;
    this.scopes.at(lifetime === 'scope' ? -1 : 0)?.add(array);
    return array;
  }

  /** In the arrays that have not been freed. */
  get heldBytes(): number {
    const arrays = this.scopes.flatMap((scope) => [...scope]).filter((held) => held instanceof DeviceArray);
    return arrays.reduce((bytes, array) => bytes + array.length * array.elementBytes, 0);
  }

  /** Queues a kernel for `items` items. The first launch of a variant compiles it. */
  launch<Args>(kernel: Kernel<Args>, items: number, args: NoInfer<Args>): void {
    const groups = kernel.groups(items, kernel.targetOn(this.target));
    if (groups === 0) return;
    const variant = this.variantOf(kernel, args);
    const bindings: Bindings = { arrays: [], uniforms: [groups, items] };
    kernel.parameters.bind(args, bindings);
    checkAliasing(kernel.name, variant.arrays, bindings.arrays);

    const { flops, bytes } = kernel.cost(args);
    const cost = { flops: flops * items, bytes: bytes * items };
    const arrays = bindings.arrays.map((array) => array.memory);
    const command = variant.compiled.prepare({
      arrays,
      uniforms: bindings.uniforms,
      work: cost.flops + cost.bytes + kernel.unchargedWork * items,
    });
    if (!this.recorded) {
      this.enqueue(command, cost.bytes, cost.flops);
      return;
    }
    this.recorded.commands.push(command);
    this.recorded.arrays.push(...bindings.arrays);
    this.recorded.cost.flops += cost.flops;
    this.recorded.cost.bytes += cost.bytes;
  }

  private variantOf<Args>(kernel: Kernel<Args>, args: Args): Variant {
    const variants = this.variants.get(kernel) ?? new Map<string, Variant>();
    const key = kernel.parameters.variant(args);
    const known = variants.get(key);
    if (known) return known;

    this.timings.enter('compile');
    try {
      const program = recordProgram(kernel.name, kernel.targetOn(this.target), () => kernel.record(args));
      const variant = { compiled: this.backend.compile(program), arrays: arraysIn(program, 'device') };
      this.variants.set(kernel, variants.set(key, variant));
      return variant;
    } finally {
      this.timings.leave();
    }
  }

  /** Keeps the launches that `launches` makes, without running them, to be replayed at a lower cost. */
  record(launches: () => void): Recording {
    if (this.recorded) throw new Error('recordings do not nest');
    this.recorded = { commands: [], arrays: [], cost: { flops: 0, bytes: 0 } };
    const { commands, arrays, cost } = this.recorded;
    try {
      launches();
    } finally {
      this.recorded = undefined;
    }

    const batch = this.backend.batch?.(commands);
    const replay = batch?.replay ?? (() => commands.forEach((command) => command()));
    let isFreed = false;
    const recording: Recording = {
      replay: () => {
        if (isFreed || arrays.some((array) => array.isFreed))
          throw new Error('a recording was replayed after it, or one of its arrays, was freed');
        this.enqueue(replay, cost.bytes, cost.flops);
      },
      free: () => {
        if (isFreed) return;
        isFreed = true;
        this.disown(recording);
        batch?.free();
      },
    };
    this.scopes.at(-1)?.add(recording);
    return recording;
  }

  /** For `DeviceArray`: puts work in the queue, and charges it to the current phase. */
  enqueue(command: Command, bytes = 0, flops = 0): void {
    if (this.recorded) throw new Error('only launches can be recorded');
    command();
    this.busy = true;
    this.timings.charge({ flops, bytes });
  }

  /** For `DeviceArray`: every wait passes here. A run can be interrupted after one, and where its phase changes. */
  async waitFor(completion: () => Promise<void>): Promise<void> {
    if (this.recorded) throw new Error('only launches can be recorded');
    const completed = completion();
    this.busy = false;
    await completed;
    await this.allowInterruption();
  }

  private async allowInterruption(): Promise<void> {
    if (performance.now() - this.lastTurn > TURN_INTERVAL_MS) {
      await nextTurn();
      this.lastTurn = performance.now();
    }
    this.signal?.throwIfAborted();
  }

  synchronize(): Promise<void> {
    return this.waitFor(() => (this.busy ? this.backend.synchronize() : Promise.resolve()));
  }

  /** Charges `work`, and the device's time for it, to a phase of the timing breakdown. */
  async phase<T>(name: string, work: () => T | Promise<T>): Promise<T> {
    await this.beforeChangeOfPhase();
    this.timings.enter(name);
    try {
      const result = await work();
      await this.beforeChangeOfPhase();
      return result;
    } finally {
      this.timings.leave();
    }
  }

  /** With a clock in the queue, the host can run ahead and keep the device fed. */
  private beforeChangeOfPhase(): Promise<void> {
    return this.backend.clock ? this.allowInterruption() : this.synchronize();
  }

  /** While `work` runs, any wait for the device throws the signal's reason once it has aborted. */
  async interruptible<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    signal?.throwIfAborted();
    const outer = this.signal;
    this.signal = signal;
    try {
      return await work();
    } finally {
      this.signal = outer;
    }
  }

  /** Frees the arrays and recordings that `work` made, however it ends. */
  async scope<T>(work: () => T | Promise<T>): Promise<T> {
    const resources = new Set<Resource>();
    this.scopes.push(resources);
    try {
      return await work();
    } catch (error) {
      // Whatever else went wrong in the queue belongs to this failure, and must not be blamed on later work.
      await this.backend.synchronize().catch(() => undefined);
      throw error;
    } finally {
      try {
        for (const resource of resources) resource.free();
      } finally {
        this.scopes.pop();
      }
    }
  }

  /** For a resource that frees itself. */
  disown(resource: Resource): void {
    for (const scope of this.scopes) scope.delete(resource);
  }

  async close(): Promise<void> {
    await this.backend.synchronize();
    for (const resource of this.scopes.flatMap((scope) => [...scope])) resource.free();
    this.backend.close();
  }
}

/** WebGPU refuses this, and the C compilers are told that it cannot happen. */
function checkAliasing(
  kernel: string,
  declared: readonly ArrayDeclaration[],
  arrays: readonly DeviceArray[],
): void {
  arrays.forEach((array, position) => {
    if (declared[position]?.access !== 'read' && arrays.indexOf(array) !== arrays.lastIndexOf(array)) {
      throw new Error(`kernel ${kernel} got an array that it writes for two parameters`);
    }
  });
}
