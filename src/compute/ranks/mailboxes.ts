/** The two buffers that MPI sends from and receives into. Exchanges that are never under way together may share them. */
import type { Staging } from '../backend.js';
import type { Device } from '../device.js';

/** They take their memory when they are first used, and last as long as the scope. */
export class Mailboxes {
  /** Whether MPI has been given them, and has not been waited for. */
  areInUse = false;
  private readonly place;
  private staged: { out: Staging; in: Staging } | undefined;

  /** `bytes` is the size of each. */
  constructor(
    private readonly device: Device,
    readonly bytes: number,
  ) {
    this.place = device.ranks.takesGpuMemory ? ('device' as const) : ('host' as const);
    device.own(this);
  }

  open(): { out: Staging; in: Staging } {
    const { device, bytes, place } = this;
    return (this.staged ??= { out: device.staging(bytes, place), in: device.staging(bytes, place) });
  }

  free(): void {
    const { staged } = this;
    this.staged = undefined;
    this.device.disown(this);
    // After a failure MPI may still write to the buffers of an unfinished exchange, so they are left to it.
    if (this.areInUse) return;
    staged?.out.free();
    staged?.in.free();
  }
}
