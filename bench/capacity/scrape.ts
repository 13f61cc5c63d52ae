/** What Prometheus waits for, in a store with many jobs. */
import { setTimeout as sleep } from 'node:timers/promises';
import { type Figure, median, milliseconds, timesOf } from '../platform/figures.js';
import { tinyJob } from '../platform/jobs.js';
import type { Service } from '../platform/service.js';

const SCRAPES = 8;
const SCRAPE_EVERY_MS = 15_000;

/** Copies of one real job, each with its attempt. */
async function storeJobs(service: Service, count: number): Promise<void> {
  const { pool } = service.platform;
  const { id } = await service.json<{ id: string }>('/v1/jobs', tinyJob());
  await service.idle();

  async function columnsOf(table: string, ...except: string[]): Promise<string> {
    const { fields } = await pool.query(`TABLE ${table} LIMIT 0`);
    const names = fields.map(({ name }) => name).filter((name) => !except.includes(name));
    return names.join();
  }
  const [ofJob, ofAttempt] = [
    await columnsOf('jobs', 'id', 'sequence'),
    await columnsOf('attempts', 'job_id'),
  ];
  await pool.query(
    `WITH copies AS (
       INSERT INTO jobs (${ofJob}) SELECT ${ofJob} FROM jobs, generate_series(1, $2) WHERE id = $1 RETURNING id
     )
     INSERT INTO attempts (job_id, ${ofAttempt}) SELECT id, ${ofAttempt} FROM copies, attempts WHERE job_id = $1`,
    [id, count],
  );
  await pool.query('VACUUM ANALYZE');
}

export async function* scrapeFigures(service: Service, jobs: number): AsyncIterable<Figure> {
  await storeJobs(service, jobs);
  const times = [];
  while (times.length < SCRAPES) {
    if (times.length > 0) await sleep(SCRAPE_EVERY_MS);
    times.push(...(await timesOf(1, async () => (await service.request('/metrics')).text())));
  }
  const figure = `${milliseconds(median(times))} (median), ${milliseconds(Math.max(...times))} at most`;
  yield [`a scrape every ${SCRAPE_EVERY_MS / 1000} s, with ${jobs} jobs`, figure];
}
