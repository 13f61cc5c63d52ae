/**
 * What keeps all the ranks of a job in step where they do different things: while the first reads or writes a
 * file, and when one of them fails.
 */
import { packFailure, type SentFailure, unpackFailure } from './failure.js';
import { type Ending, ENDINGS, RankAlarm } from './transport.js';

/** What the first rank tells the others while it leads. */
type Order = 'wait' | { call: number; request: unknown } | { value: unknown } | { failure: SentFailure };

export type Attempted<T> =
  | { value: T }
  | {
      error: unknown;
      /** Some ranks had finished, so their states are no longer of one step. */
      isTorn: boolean;
    };

interface AllRanks {
  readonly rank: number;
  readonly size: number;
  readonly patienceSeconds: number;
  share<V>(value: V, from?: number): V;
  heedAlarms(): void;
  settle(mine: Ending): Ending[];
}

export class Conduct {
  /** Whether this is the first rank, and the others are waiting for its orders. */
  isLeading = false;
  /** Stops the job where no other rank can finish its step without this one. */
  signal: AbortSignal | undefined;
  private readonly services = new Map<number, (request: never) => unknown>();
  private offered = 0;
  /** A service has failed here, so the others may still be inside it, and cannot take an order. */
  private breakdown: { error: unknown } | undefined;

  constructor(private readonly all: AllRanks) {}

  async lead<T>(work: () => T | Promise<T>): Promise<T> {
    if (this.all.size === 1 || this.isLeading) return work();
    if (this.all.rank > 0) return this.serve() as Promise<T>;

    this.isLeading = true;
    // A store may be away for long, which the others must not take for a rank that hangs.
    const reassuring = setInterval(
      () => this.reassure(),
      Math.min(1000 * this.all.patienceSeconds, 60_000) / 4,
    );
    const outcome = await outcomeOf(work);
    clearInterval(reassuring);
    this.isLeading = false;
    const { breakdown } = this;
    this.breakdown = undefined;
    if (breakdown) throw breakdown.error;
    this.all.share<Order>('error' in outcome ? { failure: packFailure(outcome.error) } : outcome);
    if ('error' in outcome) throw outcome.error;
    return outcome.value;
  }

  private reassure(): void {
    if (!this.isLeading || this.breakdown) return;
    this.isLeading = false;
    try {
      this.all.share<Order>('wait');
    } catch (error) {
      this.breakdown = { error };
    }
    this.isLeading = true;
  }

  private async serve(): Promise<unknown> {
    for (;;) {
      const order = this.all.share<Order | undefined>(undefined) as Order;
      if (order === 'wait') continue;
      if ('failure' in order) throw unpackFailure(order.failure, 0);
      if ('value' in order) return order.value;
      const service = this.services.get(order.call);
      if (!service) throw new Error('the first rank called a function that the ranks did not make together');
      await service(order.request as never);
    }
  }

  /** Gives `body` as the first rank may call it while it leads, and a way to withdraw it. */
  offer<Request, T>(body: (request: Request) => T | Promise<T>) {
    if (this.isLeading) throw new Error('all ranks must make a function that they run together');
    const id = this.offered++;
    this.services.set(id, body);
    const call = async (request: Request): Promise<T> => {
      if (!this.isLeading) return body(request);
      if (this.breakdown) throw this.breakdown.error;
      this.isLeading = false;
      try {
        this.all.share<Order>({ call: id, request });
        return await body(request);
      } catch (error) {
        this.breakdown = { error };
        throw error;
      } finally {
        this.isLeading = true;
      }
    };
    return { call, free: () => void this.services.delete(id) };
  }

  /** Ends alike on every rank: if `work` throws on any, all get an error. Attempts do not nest. */
  async attempt<T>(work: () => T | Promise<T>): Promise<Attempted<T>> {
    const { all } = this;
    all.heedAlarms();
    const outcome = await outcomeOf(work);
    if (all.size === 1) return 'error' in outcome ? { ...outcome, isTorn: false } : outcome;

    const mine = endingOf(outcome);
    const endings = all.settle(mine);
    const culprit = endings.indexOf(ENDINGS.failed);
    if (culprit < 0 && 'value' in outcome) return outcome;

    const own = 'error' in outcome ? outcome.error : undefined;
    const failure = all.share(packFailure(own), culprit);
    // A failure may have come between two offers.
    this.offered = all.share(this.offered);
    const error = culprit === all.rank ? own : unpackFailure(failure, culprit);
    return { error, isTorn: endings.includes(ENDINGS.done) };
  }
}

type Outcome<T> = { value: T } | { error: unknown };

async function outcomeOf<T>(work: () => T | Promise<T>): Promise<Outcome<T>> {
  try {
    return { value: await work() };
  } catch (error) {
    return { error };
  }
}

function endingOf(outcome: Outcome<unknown>): Ending {
  if ('value' in outcome) return ENDINGS.done;
  return isAlarm(outcome.error) ? ENDINGS.alarmed : ENDINGS.failed;
}

/** On its way up an alarm may have been wrapped in another error. */
function isAlarm(error: unknown): boolean {
  return error instanceof RankAlarm || (error instanceof Error && isAlarm(error.cause));
}
