/** The measurements of one job, and of all jobs. */
import { columnsOf, type Table } from '../../io/table.js';
import { kindNamed } from '../../kinds/registry.js';
import { findJob } from '../jobs/rows.js';
import type { Store } from '../store/store.js';
import { checkpointedSeries, seriesNames, trackOf } from './series.js';
import { chooseObservables } from './observables.js';
import { givenThermalization, rowsOf, TRACK_COLUMNS } from './tracks.js';

const JOBS_AT_ONCE = 200;

const PLACE_COLUMNS = [
  ...columnsOf('text', 'jobId', 'jobName', 'kind', 'tags', 'ensembleId', 'chainId', 'campaignId'),
  ...columnsOf('integer', 'point', 'replica', 'ranks'),
];

export interface ExportFilter {
  kind?: string | undefined;
  tag?: string | undefined;
}

/** Every step that the job has stored, even past its last checkpoint. */
export async function exportJob(store: Store, id: string, asked: readonly string[]): Promise<Table> {
  const { id: jobId, name, kind, spec, step } = await findJob(store, id);
  const thermalization = givenThermalization(kindNamed(kind).chain?.thermalization(spec));
  const tracks = chooseObservables(await seriesNames(store, [jobId]), asked).map((observable) => ({
    labels: [jobId, name],
    observable,
    stored: { jobId, name: observable, lastStep: step },
    thermalization,
  }));
  const columns = [...columnsOf('text', 'jobId', 'jobName'), ...TRACK_COLUMNS];
  return { name: name || `job-${jobId}`, columns, rows: rowsOf(store, tracks) };
}

/** Of the jobs that exist when it begins, oldest first. */
async function* batchesOfJobs({ db }: Store, { kind, tag }: ExportFilter): AsyncGenerator<string[]> {
  const newest = (await db.job.aggregate({ _max: { sequence: true } }))._max.sequence ?? 0n;
  for (let past = 0n; past < newest;) {
    const jobs = await db.job.findMany({
      where: {
        kind,
        tags: tag === undefined ? undefined : { has: tag },
        sequence: { gt: past, lte: newest },
      },
      select: { id: true, sequence: true },
      orderBy: { sequence: 'asc' },
      take: JOBS_AT_ONCE,
    });
    yield jobs.map(({ id }) => id);
    past = jobs.at(-1)?.sequence ?? newest;
  }
}

async function* allTracks(store: Store, filter: ExportFilter, names: readonly string[] | undefined) {
  for await (const jobIds of batchesOfJobs(store, filter)) {
    for (const series of await checkpointedSeries(store, 'counted', jobIds, names)) {
      const { job_id, job_name, kind, tags, ensemble_id, chain_id, campaign_id, point, replica } = series;
      const job = [job_id, job_name, kind, JSON.stringify(tags)];
      // A job that measures a stored ensemble repeats its plaquettes, which must not count towards it again.
      const ensembleId = chain_id === null ? null : ensemble_id;
      yield trackOf(series, [...job, ensembleId, chain_id, campaign_id, point, replica, series.ranks]);
    }
  }
}

/** The view `counted_measurements`, with detected thermalisation marked as well. */
export async function exportAll(
  store: Store,
  filter: ExportFilter,
  asked: readonly string[],
): Promise<Table> {
  const names = asked.length > 0 ? chooseObservables(await seriesNames(store), asked) : undefined;
  const rows = rowsOf(store, allTracks(store, filter, names));
  return { name: 'measurements', columns: [...PLACE_COLUMNS, ...TRACK_COLUMNS], rows };
}
