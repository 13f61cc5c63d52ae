/**
 * The ranks that share a job, one a device. All of them run the same code, and call these methods in the same order.
 * Numbers are combined in the order of the ranks, so every rank gets the same bits and takes the same branches.
 */
import { deserialize, serialize } from 'node:v8';
import { type ArrayType, bytesOf, type Numbers, typeOf } from '../../io/typed-arrays.js';
import { type Attempted, Conduct } from './conduct.js';
import { ONE_RANK } from './imagined.js';
import type { Parcel, Request, Transport, WorldTransport } from './transport.js';

/** Above this, each rank combines one stretch of the numbers, which spares it the others' whole arrays. */
const MOST_GATHERED = 1024;
/** Halos take the tags from 0 up. MPI promises them up to this one. */
const PARTS_TAG = 32_767;

function parcelsOf(parts: readonly Numbers[]): Parcel[] {
  return parts.map((part, rank) => ({ rank, tag: PARTS_TAG, bytes: bytesOf(part) }));
}

export class Communicator {
  readonly rank: number;
  readonly size: number;
  readonly isFirst: boolean;
  readonly takesGpuMemory: boolean;
  /** That of the whole job, also where this is a part of it. */
  readonly conduct: Conduct;
  /** What this rank has sent to others so far, in any of the job's groups. A meeting counts as one message. */
  readonly sent: { messages: number; bytes: number };
  /** Wraps each wait for other ranks, so that a device can charge it to a phase. */
  aroundWait: (wait: () => void) => void = (wait) => wait();
  private readonly transport: Transport;
  private readonly whole: Communicator;

  constructor(world?: WorldTransport);
  constructor(part: Transport, whole: Communicator);
  constructor(transport: Transport = ONE_RANK, whole?: Communicator) {
    const { rank, size } = transport;
    this.transport = transport;
    this.rank = rank;
    this.size = size;
    this.isFirst = rank === 0;
    this.takesGpuMemory = transport.takesGpuMemory;
    this.sent = whole?.sent ?? { messages: 0, bytes: 0 };
    this.whole = whole ?? this;
    const world = transport as WorldTransport;
    this.conduct =
      whole?.conduct ??
      new Conduct({
        rank,
        size,
        patienceSeconds: world.patienceSeconds,
        share: (value, from) => this.share(value, from),
        heedAlarms: () => world.heedAlarms(),
        settle: (mine) => world.settle(mine),
      });
  }

  /** Starts messages, and gives the wait for them. */
  transfer(sends: readonly Parcel[], receives: readonly Parcel[]): Request {
    this.checkInStep();
    for (const { rank, bytes } of sends) if (rank !== this.rank && bytes.length > 0) this.count(bytes.length);
    const request = this.transport.transfer(sends, receives);
    return { wait: () => this.complete(request) };
  }

  private count(bytes: number): void {
    this.sent.messages++;
    this.sent.bytes += bytes;
  }

  private checkInStep(): void {
    if (this.size > 1 && this.conduct.isLeading)
      throw new Error('the first rank began a collective operation while the others served it');
  }

  private complete(request: Request): void {
    this.whole.aroundWait(() => request.wait());
  }

  /** For what no rank can finish without this one, which makes it the place to stop a job. */
  private meet(begin: (transport: Transport) => Request, bytesToEach = 0): void {
    this.checkInStep();
    this.conduct.signal?.throwIfAborted();
    this.count(bytesToEach * (this.size - 1));
    this.complete(begin(this.transport));
  }

  /** Returns once every rank has come this far. A stop is heeded here, as at every meeting. */
  awaitAll(): void {
    this.gatherAll(new Uint8Array(1));
  }

  /** Arrays of equal length, end to end. */
  gatherAll<T extends Numbers>(mine: T): T {
    const all = new (typeOf(mine))(this.size * mine.length);
    if (this.size === 1) bytesOf(all).set(bytesOf(mine));
    else if (mine.length > 0)
      this.meet((transport) => transport.gatherAll(bytesOf(mine), bytesOf(all)), mine.byteLength);
    return all;
  }

  /** `parts[r]` goes to rank r, and may have any length. Gives what came from each rank. */
  allToAll<T extends Numbers>(parts: readonly T[]): T[] {
    if (parts.length !== this.size) throw new RangeError('there must be a part for each rank');
    if (this.size === 1) return [...parts];
    const outgoing = Float64Array.from(parts, (part) => part.length);
    const incoming = new Float64Array(this.size);
    this.meet((transport) => transport.allToAll(bytesOf(outgoing), bytesOf(incoming)));
    const Type = typeOf(parts[0] as T);
    const received = Array.from(incoming, (length) => new Type(length));
    this.transfer(parcelsOf(parts), parcelsOf(received)).wait();
    return received;
  }

  /** Arrays of any length. The first rank gets them all, and the others none. */
  gather<T extends Numbers>(mine: T): T[] {
    const nothing = new (typeOf(mine))(0);
    const parts = this.allToAll(this.eachRank((rank) => (rank === 0 ? mine : nothing)));
    return this.isFirst ? parts : [];
  }

  /** Only the first rank's `parts` count. */
  scatter<T extends Numbers>(Type: ArrayType<T>, parts?: readonly T[]): T {
    if (this.isFirst && !parts) throw new RangeError('the first rank has nothing to scatter');
    return this.allToAll(this.isFirst && parts ? parts : this.eachRank(() => new Type(0)))[0] as T;
  }

  /** The value on the rank `from`, which the others get as a structured clone. */
  share<V>(value: V, from = 0): V {
    if (this.size === 1) return value;
    const sent = this.rank === from ? serialize(value) : undefined;
    const length = Float64Array.of(sent?.length ?? 0);
    this.meet((transport) => transport.broadcast(bytesOf(length), from));
    const bytes = sent ?? new Uint8Array(length[0] ?? 0);
    this.complete(this.transport.broadcast(bytes, from));
    return sent ? value : (deserialize(bytes) as V);
  }

  sum(values: ArrayLike<number>): Float64Array {
    return this.combine(values, (a, b) => a + b);
  }

  max(values: ArrayLike<number>): Float64Array {
    return this.combine(values, Math.max);
  }

  min(values: ArrayLike<number>): Float64Array {
    return this.combine(values, Math.min);
  }

  private combine(values: ArrayLike<number>, operation: (a: number, b: number) => number): Float64Array {
    const isLong = values.length > MOST_GATHERED;
    const stretch = isLong ? Math.ceil(values.length / this.size) : values.length;
    const stretchesOf = (all: Float64Array) =>
      this.eachRank((rank) => all.subarray(rank * stretch, (rank + 1) * stretch));

    const mine = new Float64Array(isLong ? stretch * this.size : stretch);
    mine.set(values);
    const [first, ...rest] = isLong ? this.allToAll(stretchesOf(mine)) : stretchesOf(this.gatherAll(mine));
    const combined = (first as Float64Array).slice();
    for (const next of rest) {
      for (let k = 0; k < stretch; k++) combined[k] = operation(combined[k] as number, next[k] as number);
    }
    return isLong ? this.gatherAll(combined).subarray(0, values.length) : combined;
  }

  private eachRank<T>(value: (rank: number) => T): T[] {
    return Array.from({ length: this.size }, (_, rank) => value(rank));
  }

  /** The ranks that have the same colour as this one, in their order. Colours are small whole numbers. */
  split(colourOf: (rank: number) => number): Communicator {
    this.checkInStep();
    return new Communicator(this.transport.split(colourOf), this.whole);
  }

  /**
   * The first rank of the whole job, which alone has its files, runs `work` while all others serve the functions
   * that they made `together`. All get its value, or its error.
   */
  lead<T>(work: () => T | Promise<T>): Promise<T> {
    return this.conduct.lead(work);
  }

  /** Ends alike on every rank of the whole job, whichever of them fail. */
  attempt<T>(work: () => T | Promise<T>): Promise<Attempted<T>> {
    return this.conduct.attempt(work);
  }

  /** An attempt whose error is thrown. */
  async agreeOn<T>(work: () => T | Promise<T>): Promise<T> {
    const outcome = await this.attempt(work);
    if ('error' in outcome) throw outcome.error;
    return outcome.value;
  }
}
