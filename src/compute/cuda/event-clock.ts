/** Tells the time in a stream by events, which the GPU stamps as it passes them. */
import type { QueueClock } from '../backend.js';
import type { Driver } from './driver.js';
import { receive } from './libraries.js';

export class EventClock implements QueueClock<bigint> {
  private readonly events: bigint[] = [];
  private readonly spare: bigint[] = [];
  private readonly milliseconds = new Float32Array(1);

  constructor(
    private readonly cuda: () => Driver,
    private readonly stream: bigint,
  ) {}

  mark(): bigint {
    const event = this.spare.pop() ?? this.newEvent();
    this.cuda().cuEventRecord(event, this.stream);
    return event;
  }

  private newEvent(): bigint {
    const event = receive(this.cuda().cuEventCreate, 0);
    this.events.push(event);
    return event;
  }

  waitFor(mark: bigint): void {
    this.cuda().cuEventSynchronize(mark);
  }

  secondsBetween(from: bigint, to: bigint): number {
    this.waitFor(to);
    this.cuda().cuEventElapsedTime(this.milliseconds, from, to);
    return (this.milliseconds[0] as number) / 1000;
  }

  release(mark: bigint): void {
    this.spare.push(mark);
  }

  close(): void {
    for (const event of this.events) this.cuda().cuEventDestroy_v2(event);
  }
}
