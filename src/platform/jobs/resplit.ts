/** Giving a job that is not running another number of ranks. Its checkpoint serves any number. */
import { InputError } from '../../io/input-error.js';
import { parseJob } from '../../kinds/job.js';
import type { Prisma } from '../store/generated/client.js';
import type { Store } from '../store/store.js';
import { demandsOf } from './insert.js';
import { needFromHeaders } from './prepare.js';
import { documentOf, type JobRow } from './rows.js';

/** The change to its row. It reads the inputs' headers, so it is worked out before the job is locked. */
export async function resplit(store: Store, row: JobRow, ranks?: number): Promise<Prisma.JobUpdateInput> {
  if (ranks === undefined) return {};
  try {
    const job = parseJob({ ...documentOf(row), ranks });
    // Its memory is estimated once its inputs exist.
    if (row.awaiting) return { ranks };
    const { memoryBytes, largestBufferBytes } = demandsOf({ job, need: await needFromHeaders(store, job) });
    return { ranks, memoryBytes, largestBufferBytes };
  } catch (error) {
    if (!(error instanceof InputError) || error.problems.every(({ field }) => field === 'ranks')) throw error;
    throw new InputError([{ field: 'ranks', message: `the job is refused on ${ranks} (${error.message})` }]);
  }
}
