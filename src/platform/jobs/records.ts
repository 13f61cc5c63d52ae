/** What a job has stored: its observables, timings, files and log. */
import type { PhaseTiming } from '../../compute/description.js';
import type { LogLevel } from '../../kinds/kind.js';
import { summarizeSeries } from '../../kinds/series.js';
import { describeFile } from '../blobs/files.js';
import { Refusal } from '../errors.js';
import { pageOf, type PageRequest } from '../paging.js';
import type { LogResource, ObservableResource, OutputResource, Page, SeriesResource } from '../resources.js';
import type { File, JobOutput, LogEntry } from '../store/generated/client.js';
import { readSeries } from '../store/measurements.js';
import { storable, type Store } from '../store/store.js';
import { documentOf, findJob, type JobRow } from './rows.js';

function seriesOf({ db }: Store, jobId: string) {
  return db.series.findMany({ where: { jobId }, orderBy: { id: 'asc' } });
}

async function summarized(store: Store, row: JobRow, seriesId: number): Promise<SeriesResource> {
  const { steps, values } = await readSeries(store, seriesId);
  return summarizeSeries(documentOf(row), steps, values);
}

export async function listObservables(store: Store, jobId: string): Promise<ObservableResource[]> {
  const row = await findJob(store, jobId);
  const observables: ObservableResource[] = [];
  for (const { id, name } of await seriesOf(store, jobId)) {
    const { steps, mean, error, tauInt, samples, warning } = await summarized(store, row, id);
    observables.push({ name, count: steps.length, mean, error, tauInt, samples, warning });
  }
  return observables;
}

export async function showObservable(store: Store, jobId: string, name: string): Promise<SeriesResource> {
  const row = await findJob(store, jobId);
  const all = await seriesOf(store, jobId);
  const series = all.find((candidate) => candidate.name === name);
  if (series) return summarized(store, row, series.id);
  const known = all.length > 0 ? all.map((candidate) => candidate.name).join(', ') : 'none so far';
  throw new Refusal('not-found', {
    field: 'name',
    message: `the job has no observable ${name}; it has ${known}`,
  });
}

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
