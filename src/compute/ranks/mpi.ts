/** The transport over MPI. Every operation is non-blocking, so that no wait is blind to a failure or lasts for ever. */
import { writeSync } from 'node:fs';
import { cpus } from 'node:os';
import { Communicator } from './communicator.js';
import { timeoutSeconds } from './settings.js';
import { loadShim, REQUEST_BYTES, type Shim, WAIT_ENDS } from './shim.js';
import {
  type Ending,
  ENDINGS,
  type Parcel,
  RankAlarm,
  type Request,
  type Transport,
  type WorldTransport,
} from './transport.js';

/** EX_TEMPFAIL: another attempt may succeed. */
const TIMEOUT_STATUS = 75;
/** MPI counts in 32 bits, so a longer message goes in pieces. */
const PIECE_BYTES = 2 ** 30;
/** A rank with a core to spare polls through the waits of a solver. On a crowded node it soon makes way. */
const SPIN_SECONDS = { roomy: 0.01, crowded: 0.00003 };
const STDERR = 2;

function piecesOf(bytes: Uint8Array): Uint8Array[] {
  return Array.from({ length: Math.ceil(bytes.length / PIECE_BYTES) }, (_, piece) =>
    bytes.subarray(piece * PIECE_BYTES, (piece + 1) * PIECE_BYTES),
  );
}

/** This process's use of MPI. */
class Session {
  /** In the order of their making, which is the same on all their members. */
  readonly groups: unknown[] = [];
  heedsAlarms = false;
  /** MPI may still touch the buffers of what was never waited for, so they are kept from the collector. */
  private readonly unfinished = new Set<unknown>();

  constructor(
    readonly shim: Shim,
    private readonly rank: number,
    readonly patience: { spin: number; limit: number },
  ) {}

  /** `post` starts `count` operations on `buffers`, each with its slot of the requests. */
  begin(count: number, buffers: unknown, post: (requests: Uint8Array) => void): Request {
    const requests = new Uint8Array(Math.max(1, count) * REQUEST_BYTES);
    const held = [requests, buffers];
    this.unfinished.add(held);
    post(requests);
    return {
      wait: () => {
        const { spin, limit } = this.patience;
        const end = this.shim.wait(requests, count, spin, limit, Number(this.heedsAlarms));
        if (end === WAIT_ENDS.alarm) throw new RankAlarm();
        if (end === WAIT_ENDS.timeout) this.giveUp();
        this.unfinished.delete(held);
      },
    };
  }

  private giveUp(): void {
    const waited = `rank ${this.rank} waited ${this.patience.limit} s for another, which seems to hang`;
    writeSync(STDERR, `${waited}; ERGODIC_RANK_TIMEOUT sets this limit\n`);
    this.shim.abort(TIMEOUT_STATUS);
  }
}

class Group implements Transport {
  readonly rank: number;
  readonly size: number;
  readonly takesGpuMemory: boolean;

  constructor(
    protected readonly session: Session,
    private readonly handle: unknown,
    [rank = 0, size = 1]: Int32Array,
  ) {
    this.rank = rank;
    this.size = size;
    this.takesGpuMemory = process.env.ERGODIC_GPU_DIRECT !== 'off' && session.shim.takesGpuMemory() === 1;
    session.groups.push(handle);
  }

  transfer(sends: readonly Parcel[], receives: readonly Parcel[]): Request {
    const { shim } = this.session;
    const operations = (parcels: readonly Parcel[], post: Shim['send']) =>
      parcels.flatMap((parcel) => piecesOf(parcel.bytes).map((bytes) => ({ ...parcel, bytes, post })));
    const all = [...operations(receives, shim.receive), ...operations(sends, shim.send)];
    return this.session.begin(all.length, all, (requests) =>
      all.forEach(({ post, bytes, rank, tag }, slot) =>
        post(this.handle, bytes, bytes.length, rank, tag, requests, slot),
      ),
    );
  }

  gatherAll(mine: Uint8Array, all: Uint8Array): Request {
    return this.session.begin(1, [mine, all], (request) =>
      this.session.shim.gatherAll(this.handle, mine, all, mine.length, request),
    );
  }

  allToAll(outgoing: Uint8Array, incoming: Uint8Array): Request {
    return this.session.begin(1, [outgoing, incoming], (request) =>
      this.session.shim.allToAll(this.handle, outgoing, incoming, outgoing.length / this.size, request),
    );
  }

  broadcast(bytes: Uint8Array, from: number): Request {
    const pieces = piecesOf(bytes);
    return this.session.begin(pieces.length, bytes, (requests) =>
      pieces.forEach((piece, slot) =>
        this.session.shim.broadcast(this.handle, piece, piece.length, from, requests, slot),
      ),
    );
  }

  split(colourOf: (rank: number) => number): Transport {
    // The split itself blocks, so all must have arrived before any begins it.
    this.gatherAll(new Uint8Array(1), new Uint8Array(this.size)).wait();
    const place = new Int32Array(2);
    return new Group(this.session, this.session.shim.split(this.handle, colourOf(this.rank), place), place);
  }
}

class World extends Group implements WorldTransport {
  readonly patienceSeconds = this.session.patience.limit;

  heedAlarms(): void {
    this.session.heedsAlarms = true;
  }

  settle(mine: Ending): Ending[] {
    const { session } = this;
    const { shim } = session;
    session.heedsAlarms = false;
    const others = Array.from({ length: this.size }, (_, rank) => rank).filter((rank) => rank !== this.rank);
    if (mine === ENDINGS.failed) for (const rank of others) shim.raiseAlarm(rank);

    const [own, endings] = [Uint8Array.of(mine), new Uint8Array(this.size)];
    session.begin(1, [own, endings], (request) => shim.settle(own, endings, request)).wait();
    if (endings.includes(ENDINGS.failed)) {
      for (const rank of others) if (endings[rank] === ENDINGS.failed) shim.clearAlarm(rank);
      for (const group of session.groups) shim.renew(group);
    }
    return [...endings] as Ending[];
  }
}

/** All the ranks that a launcher has started, as one of them sees them. */
export class JoinedRanks extends Communicator {
  constructor(
    world: WorldTransport,
    private readonly shim: Shim,
    /** Its place among the ranks on its node. */
    readonly localRank: number,
  ) {
    super(world);
  }

  /** Every rank must call this before it exits, or the launcher takes it for lost, and before it closes its GPU. */
  leave(): void {
    this.shim.leave();
  }

  /** Ends every rank at once. */
  abort(status = 1): void {
    this.shim.abort(status);
  }
}

/**
 * Once in a process, on the thread that will use them. A CUDA-aware MPI binds to the GPU that is open at this
 * moment, and without one gives up its fastest paths, so open the rank's GPU first.
 */
export function joinRanks(): JoinedRanks {
  const limit = timeoutSeconds();
  const shim = loadShim();
  const place = new Int32Array(4);
  const handle = shim.join(place);
  const [rank = 0, , localRank = 0, localSize = 1] = place;
  const spin = localSize < cpus().length ? SPIN_SECONDS.roomy : SPIN_SECONDS.crowded;
  const world = new World(new Session(shim, rank, { spin, limit }), handle, place);
  return new JoinedRanks(world, shim, localRank);
}
