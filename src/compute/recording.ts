/** Launches that are kept, to be queued again at a lower cost. */
import type { Backend, Batch, Command } from './backend.js';
import type { DeviceArray } from './device-array.js';
import type { Cost } from './kernel.js';

export interface Recording {
  /** Queues the recorded launches again, with the same arrays and numbers. */
  replay(): void;
  free(): void;
}

/** A recording in the making. What the host must do, such as talking to other ranks, cuts it into runs of launches. */
export class Tape {
  readonly arrays: DeviceArray[] = [];
  readonly cost: Cost = { flops: 0, bytes: 0 };
  sums = 0;
  private readonly parts: (Command[] | Command)[] = [];

  addLaunch(command: Command, arrays: readonly DeviceArray[], { flops, bytes }: Cost): void {
    const last = this.parts.at(-1);
    if (Array.isArray(last)) last.push(command);
    else this.parts.push([command]);
    this.arrays.push(...arrays);
    this.cost.flops += flops;
    this.cost.bytes += bytes;
  }

  addHostCommand(command: Command): void {
    this.parts.push(command);
  }

  /** Joins each run of launches, where the back end can. */
  batchedBy(backend: Backend): Batch {
    const batches: Batch[] = [];
    const commands = this.parts.flatMap((part) => {
      const batch = Array.isArray(part) && part.length > 1 ? backend.batch?.(part) : undefined;
      if (!batch) return part;
      batches.push(batch);
      return batch.replay;
    });
    return {
      replay: () => commands.forEach((command) => command()),
      free: () => batches.forEach((batch) => batch.free()),
    };
  }
}
