import { codeOf } from '../../io/error-code.js';
import { InputError } from '../../io/input-error.js';
import { canonicalHash } from '../../io/json.js';
import { parseJob } from '../../kinds/job.js';
import { batched } from '../batched.js';
import { Refusal } from '../errors.js';
import type { Platform } from '../platform.js';
import { mayPass } from '../store/patience.js';
import type { Store } from '../store/store.js';
import { dispatchSoon } from './dispatch-soon.js';
import { commitJobs, type NamedEntry, withId } from './insert.js';
import { prepareJob } from './prepare.js';

const JOBS_AT_ONCE = 100;
/** Two batches may found the same ensembles in opposite orders. */
const DEADLOCK = '40P01';

export interface Submission {
  /** As it was sent. */
  document: unknown;
  tokenId: number;
  idempotencyKey?: string | undefined;
}

/**
 * Submissions that come together share one commit, and so one wait for the disk. Each is answered only after it.
 * If it fails, each tries alone, so that none suffers for another. Its id keeps it from being stored twice.
 */
const commit = batched(JOBS_AT_ONCE, async (store: Store, entries: NamedEntry[]) => {
  try {
    const rows = new Map((await commitJobs(store, entries)).map((row) => [row.id, row]));
    return entries.map(({ id }) => rows.get(id));
  } catch (error) {
    const isOutage = mayPass(error) && codeOf(error) !== DEADLOCK;
    if (entries.length === 1 || isOutage) throw error;
    return entries.map(async (entry) => (await commitJobs(store, [entry]))[0]);
  }
});

/** Stores and dispatches a job, and returns its id. Bad input throws an InputError, and stores nothing. */
export async function submitJob(platform: Platform, submission: Submission): Promise<string> {
  try {
    const row = await commit(platform, await entryOf(platform, submission));
    if (row) {
      await dispatchSoon(platform, row);
      return row.id;
    }
  } catch (error) {
    // A repeated request gets its job, even if the job's inputs have gone since.
    const earlier = error instanceof InputError && (await earlierJob(platform, submission));
    if (earlier) return earlier;
    throw error;
  }
  // The key is taken, unless its job has been deleted this very moment.
  return (await earlierJob(platform, submission)) ?? submitJob(platform, submission);
}

async function earlierJob({ db }: Store, submission: Submission): Promise<string | undefined> {
  const { document, tokenId, idempotencyKey } = submission;
  if (idempotencyKey === undefined) return undefined;
  const earlier = await db.job.findUnique({ where: { tokenId_idempotencyKey: { tokenId, idempotencyKey } } });
  if (!earlier) return undefined;
  // Only a document that is a job is sure to have a hash.
  parseJob(document);
  if (earlier.requestSha256 === canonicalHash(document)) return earlier.id;
  throw new Refusal('key-reused', {
    field: 'Idempotency-Key',
    message: `this key created job ${earlier.id} from a different body`,
  });
}

async function entryOf(store: Store, { document, tokenId, idempotencyKey }: Submission): Promise<NamedEntry> {
  const prepared = await prepareJob(store, document);
  const requestSha256 = idempotencyKey === undefined ? undefined : canonicalHash(document);
  return withId({ prepared, tokenId, idempotencyKey, requestSha256 });
}
