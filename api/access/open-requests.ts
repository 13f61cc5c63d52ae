/** The requests that tokens have open. It bounds them, and cuts off those whose token has ceased to be valid. */
import type { FastifyReply } from 'fastify';
import { formatBytes } from '../../src/compute/description.js';
import { InputError } from '../../src/io/input-error.js';
import { callerWith } from '../../src/platform/access/secrets.js';
import { Refusal } from '../../src/platform/errors.js';
import type { Store } from '../../src/platform/store/store.js';
import type { Limits } from '../limits.js';
import { jsonBodyBytes } from '../requests.js';
import type { Credentials } from './authentication.js';

const RETRY_SECONDS = 1;

/** A pipelined answer has no socket until those before it are sent, and is not told if the connection ends first. */
function whenOver({ raw, request: { socket } }: FastifyReply, then: () => void): void {
  const witnesses = raw.socket ? [raw] : [raw, socket.setMaxListeners(0)];
  function end(): void {
    for (const witness of witnesses) witness.off('close', end);
    if (witnesses.splice(0).length > 0) then();
  }
  for (const witness of witnesses) witness.on('close', end);
}

/** Something of which each token may hold only so much. */
class Allowance {
  private readonly held = new Map<number, number>();

  constructor(
    private readonly most: number,
    private readonly inWords: string,
  ) {}

  /** Until the answer has been sent, or its client has left. */
  take(tokenId: number, amount: number, reply: FastifyReply): void {
    if ((this.held.get(tokenId) ?? 0) + amount > this.most) {
      const message = `a token may have at most ${this.inWords} at once; try again when one has ended`;
      throw new Refusal('too-many', { message }, RETRY_SECONDS);
    }
    this.add(tokenId, amount);
    whenOver(reply, () => this.add(tokenId, -amount));
  }

  private add(tokenId: number, amount: number): void {
    this.held.set(tokenId, (this.held.get(tokenId) ?? 0) + amount);
  }
}

/** An event stream, a download or an upload, which could go on for days. Other requests end by themselves. */
function isTransferring({ raw, request }: FastifyReply): boolean {
  return !raw.writableEnded && (raw.headersSent || !request.raw.complete);
}

export class OpenRequests {
  /** With the hash of each one's secret. */
  private readonly replies = new Map<FastifyReply, string>();
  private readonly requests: Allowance;
  private readonly streams: Allowance;
  private readonly bodies: Allowance;

  constructor({ openRequests, openStreams, openBodyBytes }: Limits) {
    this.requests = new Allowance(openRequests, `${openRequests} requests open`);
    this.streams = new Allowance(openStreams, `${openStreams} event streams open`);
    this.bodies = new Allowance(openBodyBytes, `${formatBytes(openBodyBytes)} of JSON in open requests`);
  }

  admit({ caller, hash }: Credentials, reply: FastifyReply): void {
    const { request } = reply;
    // It would never be heard to close.
    if (request.socket.destroyed) throw new InputError('the client has left');
    const bodyBytes = jsonBodyBytes(request);
    (request.routeOptions.config.isEventStream ? this.streams : this.requests).take(caller.id, 1, reply);
    if (bodyBytes > 0) this.bodies.take(caller.id, bodyBytes, reply);
    this.replies.set(reply, hash);
    whenOver(reply, () => this.replies.delete(reply));
  }

  /** The connection breaks, so that no client takes what it has got for the whole. */
  async cutOffRevoked(store: Store): Promise<void> {
    const transfers = [...this.replies].filter(([reply]) => isTransferring(reply));
    await Promise.all(
      transfers.map(async ([reply, hash]) => {
        if (!(await callerWith(store, hash)) && isTransferring(reply)) reply.request.socket.destroy();
      }),
    );
  }
}
