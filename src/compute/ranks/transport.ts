/** What a communicator needs of MPI: messages of bytes among a group of ranks. */

/** The operations that a group has begun go on together, and `wait` ends them. */
export interface Request {
  /** Throws a RankAlarm if another rank has failed. */
  wait(): void;
}

export interface Transport {
  readonly rank: number;
  readonly size: number;
  /** Whether `transfer` may be given a GPU's memory, which MPI then moves by NVLink or RDMA where it can. */
  readonly takesGpuMemory: boolean;
  /** Messages between two ranks with one tag arrive in order. Their bytes must be left alone until the wait. */
  transfer(sends: readonly Parcel[], receives: readonly Parcel[]): Request;
  gatherAll(mine: Uint8Array, all: Uint8Array): Request;
  /** Equal parts: the r-th of `outgoing` goes to rank r. */
  allToAll(outgoing: Uint8Array, incoming: Uint8Array): Request;
  broadcast(bytes: Uint8Array, from: number): Request;
  split(colourOf: (rank: number) => number): Transport;
}

export interface Parcel {
  /** The other end. */
  rank: number;
  tag: number;
  bytes: Uint8Array;
}

/** How one rank's part of some work ended. */
export const ENDINGS = { done: 0, failed: 1, alarmed: 2 } as const;
export type Ending = (typeof ENDINGS)[keyof typeof ENDINGS];

/** The transport among all the ranks of a job. */
export interface WorldTransport extends Transport {
  /** A rank that has waited for so long ends the job. */
  readonly patienceSeconds: number;
  /**
   * From now until `settle`, an alarm ends any wait. Before that, it is about work that this rank has not begun.
   */
  heedAlarms(): void;
  /**
   * Meets all other ranks, and gives their endings. A rank that has failed first alarms those that wait for it.
   * After a failure, whatever was under way is dropped, and every group can be used again.
   */
  settle(mine: Ending): Ending[];
}

export class RankAlarm extends Error {
  override readonly name = 'RankAlarm';

  constructor() {
    super('another rank has failed');
  }
}
