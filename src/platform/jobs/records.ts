/** What a job has stored: its timings, files and log. */
import type { PhaseTiming } from '../../compute/description.js';
import type { LogLevel } from '../../kinds/kind.js';
import { describeFile } from '../blobs/files.js';
import { Refusal } from '../errors.js';
import { pageOf, type PageRequest } from '../paging.js';
import type { LogResource, OutputResource } from './resources.js';
import type { Page } from '../resources.js';
import type { File, JobOutput, LogEntry } from '../store/generated/client.js';
import { storable, type Store } from '../store/store.js';
import { findJob } from './rows.js';

/** Up to the latest checkpoint, until the job completes. */
export async function listTimings(store: Store, jobId: string): Promise<PhaseTiming[]> {
  const { timings } = await findJob(store, jobId);
  return (timings ?? []) as unknown as PhaseTiming[];
}

export async function listOutputs(
  store: Store,
  jobId: string,
  page: PageRequest,
): Promise<Page<OutputResource>> {
  await findJob(store, jobId);
  const { items, next } = await pageOf<JobOutput & { file: File }>(
    page,
    ({ id }) => id,
    (past, take) =>
      store.db.jobOutput.findMany({
        where: { jobId, id: { gt: past } },
        orderBy: { id: 'asc' },
        include: { file: true },
        take,
      }),
  );
  return {
    items: items.map(({ name, role, step, file }) => ({ name, role, step, ...describeFile(file) })),
    next,
  };
}

export async function outputFileId(store: Store, jobId: string, name: string): Promise<string> {
  await findJob(store, jobId);
  const output = await store.db.jobOutput.findUnique({
    where: { jobId_name: { jobId, name: storable(name) } },
  });
  if (!output) throw new Refusal('not-found', { field: 'name', message: `the job has no file ${name}` });
  return output.fileId;
}

/** A job's lines are written under its lock, so their ids grow in the order in which they become visible. */
export function readLog(
  { db }: Store,
  jobId: string,
  past: bigint | undefined,
  take: number,
): Promise<LogEntry[]> {
  return db.logEntry.findMany({ where: { jobId, id: { gt: past } }, orderBy: { id: 'asc' }, take });
}

export function describeLogEntry({ time, level, message }: LogEntry): LogResource {
  return { time: time.toISOString(), level: level as LogLevel, message };
}

export async function listLog(store: Store, jobId: string, page: PageRequest): Promise<Page<LogResource>> {
  await findJob(store, jobId);
  const { items, next } = await pageOf<LogEntry>(
    page,
    ({ id }) => id,
    (past, take) => readLog(store, jobId, past, take),
  );
  return { items: items.map(describeLogEntry), next };
}
