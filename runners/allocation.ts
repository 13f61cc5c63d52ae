/** When a runner in a batch allocation should leave: in time before its walltime, or once it has idled for long. */
import type { Attempt } from '../src/platform/jobs/attempts.js';
import type { Store } from '../src/platform/store/store.js';

const LOOK_EVERY_MS = 100;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const LEAST_EXIT_MS = 1000;
const LEAST_STOP_GRACE_MS = 120_000;
/** For handing the jobs back and exiting, once they are checkpointed; or a quarter of a shorter walltime. */
const LEAVING_MS = 20_000;
/** One checkpoint may be under way when the last is asked for, and the store may be busier than it was. */
const CHECKPOINTS_ALLOWED_FOR = 3;
/** Until a job has timed a checkpoint, it is taken to write all its memory at this rate. */
const ASSUMED_BYTES_PER_SECOND = 100e6;

export interface AllocationLimits {
  /** The runner is gone this long after its start. */
  walltimeSeconds?: number | undefined;
  /** It leaves once it has had no job for this long. */
  idleExitSeconds?: number | undefined;
}

export class Allocation {
  /** Aborts when it is time to hand the jobs back. Its reason is a sentence. */
  readonly ending: AbortSignal;
  private readonly controller = new AbortController();
  private readonly walltimeMs: number;
  private readonly idleExitMs: number;
  private readonly began = performance.now();
  private readonly running = new Set<Attempt>();
  private readonly timer = setInterval(() => this.look(), LOOK_EVERY_MS).unref();
  private idleSince: number | undefined;
  private checkpointsMs = 0;

  constructor({ walltimeSeconds = Infinity, idleExitSeconds = Infinity }: AllocationLimits) {
    this.ending = this.controller.signal;
    this.walltimeMs = 1000 * walltimeSeconds;
    this.idleExitMs = 1000 * idleExitSeconds;
  }

  /** How long the running jobs may take over their last checkpoints. */
  get checkpointAllowanceMs(): number {
    return CHECKPOINTS_ALLOWED_FOR * this.checkpointsMs;
  }

  /** How long a job that is told to stop has, before it is killed and handed back as of its last checkpoint. */
  get stopGraceMs(): number {
    return Math.min(Math.max(LEAST_STOP_GRACE_MS, this.checkpointAllowanceMs), this.msUntilLeaving(0.4));
  }

  /** By then the process must end, even if the database has not answered. */
  get msUntilExit(): number {
    return Math.max(this.msUntilLeaving(0.1), LEAST_EXIT_MS);
  }

  /** Idle time counts from here, so that a slow start does not use it up. */
  startIdling(): void {
    this.idleSince = performance.now();
  }

  async during<T>(attempt: Attempt, work: () => Promise<T>): Promise<T> {
    this.running.add(attempt);
    try {
      return await work();
    } finally {
      this.running.delete(attempt);
      this.startIdling();
    }
  }

  /** The running jobs write to one store, so their times add up. */
  async timeCheckpoints({ pool }: Store): Promise<void> {
    const ids = [...this.running].map(({ jobId }) => jobId);
    if (ids.length === 0) {
      this.checkpointsMs = 0;
      return;
    }
    const { rows } = await pool.query<{ seconds: number | null }>(
      `SELECT sum(coalesce((SELECT max(seconds) FROM checkpoints WHERE job_id = jobs.id), ranks * memory_bytes / $2::float8))
         AS seconds FROM jobs WHERE id = ANY($1)`,
      [ids, ASSUMED_BYTES_PER_SECOND],
    );
    this.checkpointsMs = 1000 * (rows[0]?.seconds ?? 0);
  }

  close(): void {
    clearInterval(this.timer);
  }

  /** The time until a `share` of that for leaving is all that remains, as far as a timer can wait. */
  private msUntilLeaving(share: number): number {
    const leavingMs = Math.min(LEAVING_MS, this.walltimeMs / 4);
    const left = this.began + this.walltimeMs - share * leavingMs - performance.now();
    return Math.max(0, Math.min(Math.round(left), LONGEST_TIMER_MS));
  }

  private look(): void {
    // However slow the checkpoints, a part of the allocation is for computing.
    if (this.msUntilLeaving(1) <= Math.min(this.checkpointAllowanceMs, Math.max(0, this.walltimeMs / 2))) {
      this.controller.abort('its walltime is nearly over');
    }
    const idleMs = this.running.size > 0 ? 0 : performance.now() - (this.idleSince ?? Infinity);
    if (idleMs >= this.idleExitMs) this.controller.abort(`it has had no job for ${this.idleExitMs / 1000} s`);
  }
}
