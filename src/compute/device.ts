/** A device as physics sees it: arrays, launches, replays and timed phases, alike on every back end. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  type Backend,
  type Command,
  type CompiledKernel,
  type Handicap,
  OutOfMemoryError,
  type Staging,
  type StagingPlace,
} from './backend.js';
import { type DeviceInfo, formatBytes } from './description.js';
import { DeviceArray } from './device-array.js';
import type { Bindings, Kernel } from './kernel.js';
import { recordProgram } from './language/recorder.js';
import { type ArrayDeclaration, arraysIn, ELEMENT_BYTES, type ElementType, type Target } from './program.js';
import { Communicator } from './ranks/communicator.js';
import { type Recording, Tape } from './recording.js';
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

export type { Recording };

/** What a device has exchanged with other ranks. Sums are counted on one rank too. */
export interface Traffic {
  exchanges: number;
  sums: number;
  /** Sent in exchanges. */
  bytes: number;
}

export class Device {
  readonly info: DeviceInfo;
  readonly target: Target;
  readonly timings: Timings;
  readonly traffic: Traffic = { exchanges: 0, sums: 0, bytes: 0 };
  protected readonly mostElements: number = MOST_ELEMENTS;
  private readonly variants = new WeakMap<object, Map<string, Variant>>();
  private readonly scopes = [new Set<Resource>()];
  private recorded: Tape | undefined;
  private readonly itself = new Communicator();
  private company: Communicator;
  private isWaiting = false;
  private readonly waits: { signal: AbortSignal | undefined } = { signal: undefined };
  private busy = false;
  private lastTurn = 0;

  constructor(
    readonly backend: Backend,
    readonly handicap?: Handicap,
    /** All the ranks of its job. */
    readonly world = new Communicator(),
  ) {
    this.info = backend.info;
    this.target = backend.target;
    this.timings = new Timings(backend.clock);
    this.company = world;
    world.aroundWait = (wait) => this.whileWaiting(wait);
  }

  /** Those that its sums and exchanges are among. */
  get ranks(): Communicator {
    return this.company;
  }

  /** `ranks` are these until `work` returns, or until its promise settles. */
  among<T>(ranks: Communicator, work: () => T): T {
    const outer = this.company;
    const restore = () => void (this.company = outer);
    this.company = ranks;
    let result: T | undefined;
    try {
      result = work();
      return result instanceof Promise ? (result.finally(restore) as T) : result;
    } finally {
      if (!(result instanceof Promise)) restore();
    }
  }

  /** Sums in `work` are over this rank's items only. */
  alone<T>(work: () => T): T {
    return this.among(this.itself, work);
  }

  /**
   * A function that all ranks run, among the present `ranks`, even if the first calls it while it leads.
   * All must make it, in the same order. It lasts as long as the scope.
   */
  together<Request, T>(body: (request: Request) => T | Promise<T>): (request: Request) => Promise<T> {
    const { ranks } = this;
    const service = this.world.conduct.offer((request: Request) => this.among(ranks, () => body(request)));
    this.own(service);
    return service.call;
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
    this.own(array, lifetime);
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
    if (this.recorded) this.recorded.addLaunch(command, bindings.arrays, cost);
    else this.enqueue(command, cost.bytes, cost.flops);
  }

  /** For exchanges and sums: what the host does between launches, now or in each replay. */
  onHost(command: Command): void {
    if (this.recorded) this.recorded.addHostCommand(command);
    else this.enqueue(command);
  }

  /** For sums: counts one that is global, now or in each replay. */
  countSum(): void {
    if (this.company !== this.itself) (this.recorded ?? this.traffic).sums++;
  }

  /** Charges the time for which the device has nothing to do but `wait` for other ranks. */
  whileWaiting(wait: () => void): void {
    const isCharged = !this.isWaiting && this.world.size > 1;
    if (isCharged) this.timings.enter('waiting');
    this.isWaiting ||= isCharged;
    try {
      wait();
    } finally {
      if (isCharged) this.timings.leave();
      this.isWaiting &&= !isCharged;
    }
  }

  staging(bytes: number, place: StagingPlace): Staging {
    if (!this.backend.stage) throw new Error(`${this.info.backend} cannot exchange arrays between ranks`);
    return this.backend.stage(bytes, place);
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
    const tape = (this.recorded = new Tape());
    try {
      launches();
    } finally {
      this.recorded = undefined;
    }

    const { arrays, cost } = tape;
    const batch = tape.batchedBy(this.backend);
    let isFreed = false;
    const recording: Recording = {
      replay: () => {
        if (isFreed || arrays.some((array) => array.isFreed))
          throw new Error('a recording was replayed after it, or one of its arrays, was freed');
        this.traffic.sums += tape.sums;
        this.enqueue(batch.replay, cost.bytes, cost.flops);
      },
      free: () => {
        if (isFreed) return;
        isFreed = true;
        this.disown(recording);
        batch.free();
      },
    };
    this.own(recording);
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
    this.waits.signal?.throwIfAborted();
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

  /**
   * While `work` runs, any wait for the device throws the signal's reason once it has aborted. With several ranks,
   * a meeting of them does: no other can then finish a step that this one has given up.
   */
  async interruptible<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    signal?.throwIfAborted();
    const heeder: { signal: AbortSignal | undefined } = this.world.size > 1 ? this.world.conduct : this.waits;
    const outer = heeder.signal;
    heeder.signal = signal;
    try {
      return await work();
    } finally {
      heeder.signal = outer;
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
      if (this.scopes.length === 1) this.backend.trim?.();
    }
  }

  /** It is freed when the innermost `scope` ends, or with the device if its `lifetime` is that. */
  own(resource: Resource, lifetime: 'scope' | 'device' = 'scope'): void {
    this.scopes.at(lifetime === 'scope' ? -1 : 0)?.add(resource);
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
