/** Reads the views, so that an export and a user's SQL agree. */
import type { Row } from '../../io/table.js';
import type { Store } from '../store/store.js';
import { givenThermalization, type Track } from './tracks.js';

/** Each chain once among all jobs, or every series whatever other jobs ran its chain. */
const SOURCES = {
  counted: 'counted_series',
  own: '(SELECT job_overview.*, id AS series_id, name AS observable FROM job_overview JOIN series USING (job_id))',
};

export interface CheckpointedSeries {
  job_id: string;
  job_name: string | null;
  kind: string;
  tags: string[];
  ensemble_id: string | null;
  chain_id: string | null;
  campaign_id: string | null;
  point: number | null;
  replica: number | null;
  ranks: number;
  observable: string;
  last_step: number;
  thermalization_steps: number | null;
}

/** In the order of the jobs. With no `names`, of every observable. */
export async function checkpointedSeries(
  { pool }: Store,
  source: keyof typeof SOURCES,
  jobIds: readonly string[],
  names: readonly string[] | undefined,
): Promise<CheckpointedSeries[]> {
  const { rows } = await pool.query<CheckpointedSeries>(
    `SELECT job_id, job_name, kind, tags, ensemble_id, chain_id, campaign_id, point, replica, ranks,
       observable, last_step, thermalization_steps
     FROM ${SOURCES[source]} AS listed
     WHERE job_id = ANY($1::uuid[]) AND last_step IS NOT NULL AND ($2::text[] IS NULL OR observable = ANY($2))
     ORDER BY array_position($1::uuid[], job_id), series_id`,
    [jobIds, names],
  );
  return rows;
}

export function trackOf(series: CheckpointedSeries, labels: Row): Track {
  const { job_id: jobId, observable, last_step: lastStep } = series;
  const thermalization = givenThermalization(series.thermalization_steps);
  return { labels, observable, stored: { jobId, name: observable, lastStep }, thermalization };
}

/** Of these jobs, or of all, in the order in which they were first measured. */
export async function seriesNames({ pool }: Store, jobIds?: readonly string[]): Promise<string[]> {
  const { rows } = await pool.query<{ name: string }>(
    'SELECT name FROM series WHERE $1::uuid[] IS NULL OR job_id = ANY($1) GROUP BY name ORDER BY min(id)',
    [jobIds],
  );
  return rows.map(({ name }) => name);
}
