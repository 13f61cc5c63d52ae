/** The iterations of a method, recorded when they are first needed, and replayed from then on. */
import type { Device, Recording } from '../compute/device.js';

/** A GPU idles for some 3 µs between two recordings, so light iterations are also recorded in runs of up to this many. */
export const RUN_LENGTH = 8;

export class RecordedIterations {
  private readonly recordings = new Map<string, Recording>();

  constructor(
    private readonly device: Device,
    /** `period` different iterations take turns, and `phase` counts through them. */
    private readonly method: { period: number; runLength: number; iterate: (phase: number) => void },
  ) {}

  /** Queues those from `first` on and below `end`. */
  queue(first: number, end: number): void {
    const { period, runLength } = this.method;
    let next = first;
    while (next < end) {
      const count = Math.min(runLength, 2 ** Math.floor(Math.log2(end - next)));
      this.recording(next % period, count).replay();
      next += count;
    }
  }

  private recording(phase: number, count: number): Recording {
    const { period, iterate } = this.method;
    const key = `${count} from ${phase}`;
    const recording =
      this.recordings.get(key) ??
      this.device.record(() => {
        for (let k = 0; k < count; k++) iterate((phase + k) % period);
      });
    this.recordings.set(key, recording);
    return recording;
  }

  /** Must follow a change in which arrays the iterations use. */
  forget(): void {
    for (const recording of this.recordings.values()) recording.free();
    this.recordings.clear();
  }
}
