/**
 * Waiting for the store. While the database is out of reach there is no limit, since no other runner could do
 * better. What may be this runner's trouble alone, or may never pass, is given a bounded time.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, isOutOfSpace } from '../../io/error-code.js';
import { InputError } from '../../io/input-error.js';
import { messageOf } from '../../io/message-of.js';
import { withoutSecrets } from '../secrets.js';
import { secondsFromEnvironment } from '../timing.js';
import { isReachable, type Store } from './store.js';

const DEFAULT_PATIENCE_SECONDS = 600;
const FIRST_PAUSE_MS = 25;
/** Well within a lease, as an ending must be in before the lease runs out. */
const LONGEST_PAUSE_MS = 250;
/** A try may fill the disk again with most of an upload, so these come more rarely. */
const LONGEST_PAUSE_WHEN_FULL_MS = 15_000;
/** For an error that is not known to pass. The database may have been back before it was asked for. */
const TRIES_IN_DOUBT = 3;

/** Lost connections (08), deadlocks (40), a lack of resources (53), shutdowns (57), and a server that only reads. */
const PASSING_SQLSTATES = /^((08|40|53|57)[0-9A-Z]{3}|25006|25P03)$/;
const PASSING_SYSTEM_CODES = /^(ECONN\w+|E(HOST|NET)UNREACH|ETIMEDOUT|EPIPE|EAI_AGAIN|ESTALE|UND_ERR_\w+)$/;
/** The driver gives the first no code, and Prisma hides those of the others. */
const PASSING_MESSAGES = /Connection terminated|Can't reach database server|Server has closed the connection/;
/** Answers of the store, which another try would only repeat. */
const VERDICTS = ['SupersededError', 'DamagedBlobError', 'Refusal'];

/** The store did not do as it was asked, for as long as it was given. */
export class StoreError extends Error {
  override readonly name = 'StoreError';
}

export interface Patience {
  /** Ends the waiting, `graceMs` after it has aborted. */
  signal?: AbortSignal | undefined;
  graceMs?: number;
  /** Told once, in words, that the work has to wait. */
  onWait?: ((reason: string) => void) | undefined;
}

/** The `kind` of a blob store's error, which may have come from another thread. */
function storageTrouble(error: unknown): string | undefined {
  return error instanceof Error && error.name === 'StorageError'
    ? (error as { kind?: string }).kind
    : undefined;
}

export function isFull(error: unknown): boolean {
  return isOutOfSpace(error) || storageTrouble(error) === 'full';
}

/** Whether the error is of a kind that goes away: a lost connection, a restart, a full disk. */
export function mayPass(error: unknown): boolean {
  const code = codeOf(error) ?? '';
  if (PASSING_SQLSTATES.test(code) || PASSING_SYSTEM_CODES.test(code)) return true;
  if (isFull(error) || storageTrouble(error) !== undefined) return true;
  return PASSING_MESSAGES.test(messageOf(error));
}

function isVerdict(error: unknown): boolean {
  return error instanceof InputError || (error instanceof Error && VERDICTS.includes(error.name));
}

function describeTrouble(error: unknown, reachable: boolean): string {
  const message = messageOf(error).replace(/\s+/g, ' ');
  if (isFull(error)) {
    const disk = codeOf(error) === '53100' ? "the database's disk" : "the file store's disk";
    return `${disk} is full (${message})`;
  }
  return `${reachable ? 'the store failed' : 'the database is out of reach'} (${message})`;
}

/**
 * Tries `work` until it succeeds, or throws a StoreError. A try that failed may have been committed all the same,
 * so `work` must be safe to repeat.
 */
export async function patiently<T>(
  store: Store,
  { signal, graceMs = 0, onWait }: Patience,
  work: (isRetry: boolean) => Promise<T>,
): Promise<T> {
  let deadline: number | undefined;
  let abortedAt: number | undefined;
  let doubts = 0;
  for (let tries = 0; ; tries++) {
    try {
      return await work(tries > 0);
    } catch (error) {
      if (isVerdict(error)) throw error;
      const reachable = await isReachable(store);
      const trouble = describeTrouble(error, reachable);
      const now = performance.now();
      deadline = reachable ? (deadline ?? now + patienceMs()) : undefined;
      if (signal?.aborted) abortedAt ??= now;
      if (reachable && !mayPass(error)) doubts++;
      const isOver = now > (deadline ?? Infinity) || now >= (abortedAt ?? Infinity) + graceMs;
      if (isOver || doubts === TRIES_IN_DOUBT) throw new StoreError(trouble, { cause: error });

      if (tries === 0) onWait?.(withoutSecrets(`waiting, since ${trouble}`));
      const longest = reachable && isFull(error) ? LONGEST_PAUSE_WHEN_FULL_MS : LONGEST_PAUSE_MS;
      await sleep(Math.min(FIRST_PAUSE_MS * 2 ** tries, longest));
    }
  }
}

export function patienceMs(): number {
  return 1000 * secondsFromEnvironment('ERGODIC_STORE_PATIENCE_SECONDS', DEFAULT_PATIENCE_SECONDS);
}
