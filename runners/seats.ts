/** Which of a runner's slots are free. A job of several ranks takes one for each rank, as far as there are slots. */
import { setMaxListeners } from 'node:events';
import { classOf, type OfferedDevice, type RankOffer } from '../src/platform/queue/resource-class.js';
import type { RankPlan } from './ranks/rank-plan.js';

/** A slot, as the others see it. */
export interface Seat {
  /** Undefined while it is out of service. */
  readonly offered: OfferedDevice | undefined;
  /** It listens to its queue, and so can be taken. */
  readonly isServing: boolean;
}

export interface Taken<Slot> {
  others: Slot[];
  release: () => void;
}

export class Seats<Slot extends Seat> {
  readonly slots: Slot[] = [];
  private readonly taken = new Map<Slot, Promise<void>>();
  private changing = new AbortController();

  constructor(readonly plan: RankPlan | undefined) {
    setMaxListeners(0, this.changed);
  }

  /** Aborts when what the slots offer may have changed. */
  get changed(): AbortSignal {
    return this.changing.signal;
  }

  noteChange(): void {
    if (!this.plan || this.slots.length === 1) return;
    const before = this.changing;
    this.changing = new AbortController();
    setMaxListeners(0, this.changed);
    before.abort();
  }

  /** A slot that is out of service takes its part of the ranks with it, so that no job waits here for it. */
  offerOf(slot: Slot): RankOffer | undefined {
    if (!this.plan) return undefined;
    const slots = 1 + this.peersOf(slot).length;
    const most = Math.floor((this.plan.most * slots) / this.slots.length);
    return most > 1 ? { most, slots, nodes: this.plan.nodes } : undefined;
  }

  /** How many slots a job can have that `slot` takes now. */
  freeFor(slot: Slot): number {
    return this.taken.has(slot) ? 0 : 1 + this.freePeersOf(slot).length;
  }

  /** `slot` and as many others as make `count`, or undefined while too few are free. */
  take(slot: Slot, count: number): Taken<Slot> | undefined {
    if (this.freeFor(slot) < count) return undefined;
    const others = this.freePeersOf(slot).slice(0, count - 1);
    let resolve: () => void;
    const released = new Promise<void>((resolver) => (resolve = resolver));
    for (const one of [slot, ...others]) this.taken.set(one, released);
    const release = () => {
      for (const one of [slot, ...others]) this.taken.delete(one);
      resolve();
    };
    return { others, release };
  }

  async untilFree(slot: Slot): Promise<void> {
    await this.taken.get(slot);
  }

  private freePeersOf(slot: Slot): Slot[] {
    return this.peersOf(slot).filter((peer) => peer.isServing && !this.taken.has(peer));
  }

  /** The others that can hold whatever it can. */
  private peersOf(slot: Slot): Slot[] {
    const memoryOf = ({ offered }: Slot) => (offered ? classOf(offered).device.memoryBytes : NaN);
    return this.slots.filter((other) => other !== slot && memoryOf(other) >= memoryOf(slot));
  }
}
