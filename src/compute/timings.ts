import type { QueueClock } from './backend.js';
import type { PhaseTiming } from './description.js';
import type { Cost } from './kernel.js';

/** It tells the device's time only just after a wait for the device. */
const HOST_CLOCK: QueueClock<number> = {
  mark: () => performance.now(),
  secondsBetween: (from, to) => (to - from) / 1000,
  release: () => undefined,
};

/** The host runs at most this many changes of phase ahead of the device. */
const MOST_UNCHARGED = 64;

/** A stretch of time, and the phase that was innermost in it. */
interface Stretch {
  timing: PhaseTiming | undefined;
  start: unknown;
}

/** Time, flops and bytes by phase. Each moment is charged to the innermost open phase, so the times add up. */
export class Timings {
  private readonly phases = new Map<string, PhaseTiming>();
  private readonly open: PhaseTiming[] = [];
  /** Each ends where the next starts, and the last has not ended. */
  private readonly uncharged: Stretch[] = [];

  constructor(private readonly clock: QueueClock = HOST_CLOCK) {}

  /** Starts again, from the totals of an earlier attempt if there was one. */
  reset(earlier: readonly PhaseTiming[] = []): void {
    this.phases.clear();
    for (const timing of earlier) this.phases.set(timing.phase, { ...timing });
  }

  enter(phase: string): void {
    const timing = this.phases.get(phase) ?? { phase, seconds: 0, calls: 0, flops: 0, bytes: 0 };
    this.startStretch(timing);
    timing.calls++;
    this.phases.set(phase, timing);
    this.open.push(timing);
  }

  leave(): void {
    this.open.pop();
    this.startStretch(this.open.at(-1));
  }

  charge({ flops, bytes, interactions }: Cost & Pick<PhaseTiming, 'interactions'>): void {
    const timing = this.open.at(-1);
    if (!timing) return;
    timing.flops += flops;
    timing.bytes += bytes;
    if (!interactions) return;
    const { particles = 0, cells = 0 } = timing.interactions ?? {};
    timing.interactions = {
      particles: particles + interactions.particles,
      cells: cells + interactions.cells,
    };
  }

  private startStretch(timing: PhaseTiming | undefined): void {
    this.uncharged.push({ timing, start: this.clock.mark() });
    this.chargeAllBut(MOST_UNCHARGED);
  }

  private chargeAllBut(count: number): void {
    const { uncharged, clock } = this;
    while (uncharged.length > count) {
      const [{ timing, start }, next] = uncharged as [Stretch, Stretch];
      if (timing) timing.seconds += clock.secondsBetween(start, next.start);
      clock.release(start);
      uncharged.shift();
    }
  }

  /** The longest phase first. It waits until the device has done the phases that have ended. */
  totals(): PhaseTiming[] {
    this.chargeAllBut(1);
    return [...this.phases.values()].map((timing) => ({ ...timing })).sort((a, b) => b.seconds - a.seconds);
  }
}
