/** The points of a stored campaign, each with its jobs. */
import type { JobState } from '../resources.js';
import type { Store } from '../store/store.js';
import type { Parameters } from './documents.js';
import { findCampaign } from './rows.js';

export interface PointJob {
  id: string;
  point: number;
  replica: number;
  state: JobState;
  ensembleId: string | null;
  attempts: number;
  checkpointStep: number | null;
  failure: string | null;
}

export interface Point {
  index: number;
  parameters: Parameters;
  ensembleId: string | null;
  /** In the order of the replicas. */
  jobs: PointJob[];
  /** Of those that count: a failed job is left out, since where it stopped is a matter of chance. */
  jobIds: string[];
}

export async function pointsOf(store: Store, campaignId: string): Promise<Point[]> {
  const { points } = await findCampaign(store, campaignId);
  return readPoints(store, campaignId, indicesFrom(0, points));
}

export function indicesFrom(first: number, end: number): number[] {
  return Array.from({ length: Math.max(0, end - first) }, (_, offset) => first + offset);
}

export async function readPoints(
  { pool }: Store,
  campaignId: string,
  indices: readonly number[],
): Promise<Point[]> {
  const places = await pool.query<Pick<Point, 'index' | 'parameters'>>(
    'SELECT index, parameters FROM campaign_points WHERE campaign_id = $1 AND index = ANY($2) ORDER BY index',
    [campaignId, indices],
  );
  const jobs = await pool.query<PointJob>(
    `SELECT id, point, replica, state, ensemble_id AS "ensembleId", attempt_count AS attempts,
       checkpoint_step AS "checkpointStep", error ->> 'message' AS failure
     FROM jobs WHERE campaign_id = $1 AND point = ANY($2) ORDER BY point, replica`,
    [campaignId, indices],
  );

  const points = new Map<number, Point>(
    places.rows.map((place) => [place.index, { ...place, ensembleId: null, jobs: [], jobIds: [] }]),
  );
  for (const job of jobs.rows) {
    const point = points.get(job.point);
    if (!point) continue;
    point.ensembleId = job.ensembleId;
    point.jobs.push(job);
    if (job.state !== 'failed') point.jobIds.push(job.id);
  }
  return [...points.values()];
}
