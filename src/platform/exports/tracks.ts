/**
 * Reads any number of series of any length in constant memory. Each statement stands alone, so between two batches
 * no connection is held and no transaction is open.
 */
import type { Column, Row } from '../../io/table.js';
import { thermalizationOf } from '../../stats/thermalization.js';
import { decodeHistory, type History } from '../ensembles/histories.js';
import { groupsOf } from '../groups.js';
import type { Store } from '../store/store.js';

/** The most values of one series in a statement. Thermalisation is detected within the first such page. */
const PAGE_VALUES = 250_000;
/** Short series share a statement, until it may hold this many values. */
const GROUP_VALUES = 50_000;
const GROUP_TRACKS = 1000;
const BATCH_ROWS = 2000;

export interface StoredSeries {
  jobId: string;
  name: string;
  lastStep: number;
}

/** One observable along one job or chain. */
export interface Track {
  /** The cells that begin each of its rows. */
  labels: Row;
  observable: string;
  stored: StoredSeries | undefined;
  /** Measured afterwards, on saved configurations. They fill the steps that `stored` lacks. */
  surveyed?: History | undefined;
  /** The last step of it, or -1 for a series that has none. Undefined has it detected. */
  thermalization: number | undefined;
}

/** As a track takes it, from what a job gives: a chain's 0 means none, and other kinds give nothing. */
export function givenThermalization(steps: number | null | undefined): number | undefined {
  return steps === 0 ? undefined : (steps ?? -1);
}

/** They follow a track's labels. */
export const TRACK_COLUMNS: readonly Column[] = [
  { name: 'observable', type: 'text' },
  { name: 'step', type: 'integer' },
  { name: 'value', type: 'double' },
  { name: 'thermalization', type: 'boolean' },
];

/** For each series, a page of its values past a step. */
async function readPages({ pool }: Store, series: (StoredSeries | undefined)[], after: number) {
  const { rows } = await pool.query<{ jobId: string; deleted: boolean; records: Buffer | null }>(
    `SELECT job_id AS "jobId",
       job_id IS NOT NULL AND (SELECT id FROM jobs WHERE id = wanted.job_id) IS NULL AS deleted,
       (SELECT string_agg(int4send(step) || float8send(value), '') FROM (
          SELECT step, value FROM measurements
          WHERE series_id = (SELECT id FROM series WHERE job_id = wanted.job_id AND name = wanted.name)
            AND step > $4 AND step <= wanted.last_step
          ORDER BY step LIMIT $5
        ) AS page) AS records
     FROM unnest($1::uuid[], $2::text[], $3::int[]) WITH ORDINALITY AS wanted (job_id, name, last_step, place)
     ORDER BY place`,
    [
      series.map((one) => one?.jobId),
      series.map((one) => one?.name),
      series.map((one) => one?.lastStep),
      after,
      PAGE_VALUES,
    ],
  );
  const lost = rows.find(({ deleted }) => deleted);
  if (lost) throw new Error(`job ${lost.jobId} was deleted while it was being exported`);
  return rows.map(({ records }) => records);
}

/** `page` with the values of `more` at the steps past `after` and up to `last` that it lacks. */
function filledIn(page: History, more: History | undefined, after: number, last: number): History {
  if (!more) return page;
  const byStep = new Map<number, number>();
  for (const { steps, values } of [more, page]) {
    steps.forEach((step, index) => byStep.set(step, values[index] as number));
  }
  const steps = [...byStep.keys()].filter((step) => step > after && step <= last).sort((a, b) => a - b);
  return { steps, values: steps.map((step) => byStep.get(step) as number) };
}

async function* pagesOf(store: Store, { stored, surveyed }: Track, first: Buffer | null) {
  let page = decodeHistory(first ?? Buffer.alloc(0));
  let after = -1;
  while (page.steps.length === PAGE_VALUES) {
    const last = page.steps.at(-1) as number;
    yield filledIn(page, surveyed, after, last);
    after = last;
    const [records = null] = await readPages(store, [stored], after);
    page = decodeHistory(records ?? Buffer.alloc(0));
  }
  yield filledIn(page, surveyed, after, Infinity);
}

export async function* rowsOf(store: Store, tracks: AsyncIterable<Track> | Iterable<Track>) {
  let batch: Row[] = [];
  const valuesOf = ({ stored }: Track) => stored?.lastStep ?? 0;
  for await (const group of groupsOf(tracks, valuesOf, GROUP_VALUES, GROUP_TRACKS)) {
    const stored = group.map((track) => track.stored);
    const firstPages = await readPages(store, stored, -1);
    for (const [place, track] of group.entries()) {
      let { thermalization } = track;
      for await (const page of pagesOf(store, track, firstPages[place] ?? null)) {
        thermalization ??= thermalizationOf([page], undefined).steps;
        for (const [index, step] of page.steps.entries()) {
          const row = [...track.labels, track.observable, step, page.values[index], step <= thermalization];
          if (batch.push(row) < BATCH_ROWS) continue;
          yield batch;
          batch = [];
        }
      }
    }
  }
  yield batch;
}
