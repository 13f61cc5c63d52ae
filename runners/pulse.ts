/**
 * Tells a hung kernel from a long step. A lane marks, in shared memory, each call into its back end, and another
 * thread watches for a call that does not return. Work on the host and waits for the database are outside any call,
 * so they may take as long as they need.
 */
import { secondsFromEnvironment } from '../src/platform/timing.js';

const DEFAULT_HANG_SECONDS = 300;

/** The cells of the shared memory. */
const [BEATS, OPEN_CALLS, SECONDS_OWED] = [0, 1, 2];
const CELLS = 3;

export class Pulse {
  private readonly cells: Float64Array;

  constructor(readonly memory = new SharedArrayBuffer(CELLS * Float64Array.BYTES_PER_ELEMENT)) {
    this.cells = new Float64Array(memory);
  }

  enter(): void {
    this.add(BEATS, 1);
    this.add(OPEN_CALLS, 1);
  }

  leave(): void {
    this.add(OPEN_CALLS, -1);
    this.add(BEATS, 1);
  }

  /** The most that the work in the device's queue can take. */
  get secondsOwed(): number {
    return this.cells[SECONDS_OWED] ?? 0;
  }

  set secondsOwed(seconds: number) {
    this.cells[SECONDS_OWED] = seconds;
  }

  /** Names the call in progress, if there is one. */
  get call(): number | undefined {
    return this.cells[OPEN_CALLS] === 0 ? undefined : this.cells[BEATS];
  }

  /** Only the lane writes, so this need not be atomic. */
  private add(cell: number, change: number): void {
    this.cells[cell] = (this.cells[cell] ?? 0) + change;
  }
}

export function hangSeconds(): number {
  return secondsFromEnvironment('ERGODIC_HANG_SECONDS', DEFAULT_HANG_SECONDS);
}

const LOOK_EVERY_SECONDS = 0.25;

/** It counts its looks and reads no clock, so the time for which a process was suspended is not held against it. */
export function watchPulse(pulse: Pulse, limitSeconds: number, onHang: (seconds: number) => void): void {
  let watched: number | undefined;
  let seconds = 0;
  const timer = setInterval(() => {
    const { call } = pulse;
    seconds = call !== undefined && call === watched ? seconds + LOOK_EVERY_SECONDS : 0;
    watched = call;
    if (seconds < limitSeconds + pulse.secondsOwed) return;
    clearInterval(timer);
    onHang(seconds);
  }, 1000 * LOOK_EVERY_SECONDS).unref();
}
