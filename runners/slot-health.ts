/** What a slot learns from its crashes: how long to rest, and how much of its memory to offer. */
import type { Claim } from '../src/platform/jobs/scheduling.js';
import type { OfferedDevice } from '../src/platform/queue/resource-class.js';
import type { Performance } from './protocol.js';

const FIRST_REST_MS = 1000;
const REST_GROWTH = 3;
const LONGEST_REST_MS = 300_000;
/** A driver keeps some memory for itself, so with this share free no other program holds much. */
const NEARLY_ALL = 0.9;

export class SlotHealth {
  /** Why the slot is out of service, or offers only a part of its memory. */
  trouble: string | undefined;
  /** The device, with the memory that the slot offers. */
  offered: OfferedDevice;
  /** Failures with no progress between them. Those of one job in a row count once, as the job may be to blame. */
  private failures = 0;
  private lastCrashed: string | undefined;
  /** The jobs that go down with one child count once too. */
  private hasChildCrashed = false;
  private lastCause = '';
  /** The need of a job that found too little memory, until that much is free again. */
  private lackedBytes: number | undefined;

  constructor(private readonly share: OfferedDevice) {
    this.offered = share;
  }

  /** `step` is where the attempt left its job. */
  noteEnding(claim: Claim, { ending, fault }: Performance, step = 0): void {
    if (fault === 'memory')
      this.lackedBytes = Math.min(Number(claim.job.memoryBytes), NEARLY_ALL * this.share.memoryBytes);
    if (step > claim.job.step || ending.outcome === 'completed') {
      this.failures = 0;
      this.lastCrashed = undefined;
    } else if (ending.outcome === 'crashed' && claim.jobId !== this.lastCrashed && !this.hasChildCrashed) {
      this.hasChildCrashed = true;
      this.lastCrashed = claim.jobId;
      this.noteFailure(ending.cause);
    }
  }

  noteFailure(cause: string): void {
    this.failures++;
    this.lastCause = cause;
  }

  /** How long the slot stays out of service before it opens its device again. */
  beginRest(): number {
    this.hasChildCrashed = false;
    if (this.failures < 2) return 0;
    const ms = Math.min(FIRST_REST_MS * REST_GROWTH ** (this.failures - 2), LONGEST_REST_MS);
    this.trouble = `it rests for ${ms / 1000} s, after ${this.failures} failures in a row; the last time, ${this.lastCause}`;
    return ms;
  }

  get isShortOfMemory(): boolean {
    return this.lackedBytes !== undefined;
  }

  /** The slot is back in service. `freeBytes` is null where it is unknown. */
  resume(freeBytes: number | null): void {
    if (freeBytes === null || freeBytes >= (this.lackedBytes ?? 0)) {
      this.lackedBytes = this.trouble = undefined;
      this.offered = this.share;
      return;
    }
    // A power of two, because each amount has a queue of its own.
    this.offered = { ...this.share, memoryBytes: 2 ** Math.floor(Math.log2(Math.max(freeBytes, 1))) };
    this.trouble = 'another program holds a part of its memory';
  }
}
