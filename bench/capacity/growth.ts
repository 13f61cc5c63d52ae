/** The space and the writes that jobs take. These are counts, which hardly depend on the machine. */
import { setTimeout as sleep } from 'node:timers/promises';
import { measureTables } from '../../src/platform/census.js';
import type { Figure } from '../platform/figures.js';
import { tinyJob } from '../platform/jobs.js';
import type { Service } from '../platform/service.js';

const SMALL_JOBS = 1000;
const WATCH_SECONDS = 30;

/** Running totals. Only a transaction that writes takes a number. */
async function totals({ platform }: Service) {
  const { rows } = await platform.pool.query<{ writes: number; wal: number }>(
    `SELECT pg_snapshot_xmax(pg_current_snapshot())::text::float8 AS writes,
       (pg_current_wal_insert_lsn() - '0/0')::float8 AS wal`,
  );
  const { writes = NaN, wal = NaN } = rows[0] ?? {};
  return {
    writes,
    wal,
    measurements: await platform.db.measurement.count(),
    seconds: performance.now() / 1000,
  };
}

async function addedDuring(service: Service, work: () => Promise<unknown>) {
  const before = await totals(service);
  await work();
  const after = await totals(service);
  return (total: keyof typeof before) => after[total] - before[total];
}

/** Resolves with the growth of each table, in bytes. */
async function growthDuring(
  { platform }: Service,
  work: () => Promise<unknown>,
): Promise<Map<string, number>> {
  const before = new Map((await measureTables(platform)).map(({ table, bytes }) => [table, bytes]));
  await work();
  const after = await measureTables(platform);
  return new Map(after.map(({ table, bytes }) => [table, bytes - (before.get(table) ?? 0)]));
}

const kilobytes = (bytes: number) => `${(bytes / 1000).toFixed(1)} kB`;

async function ratesNow(service: Service): Promise<string> {
  const added = await addedDuring(service, () => sleep(1000 * WATCH_SECONDS));
  const [writes, wal, values] = [added('writes'), added('wal'), added('measurements')].map(
    (count) => count / added('seconds'),
  ) as [number, number, number];
  return `${writes.toFixed(1)} writing transactions, ${kilobytes(wal)} of WAL, ${values.toFixed(0)} measurements`;
}

async function* smallJobFigures(service: Service): AsyncIterable<Figure> {
  async function runSmallJobs(): Promise<void> {
    for (let seed = 1; seed <= SMALL_JOBS; seed++) await service.json('/v1/jobs', { ...tinyJob(), seed });
    await service.idle();
  }
  let growth = new Map<string, number>();
  const added = await addedDuring(service, async () => (growth = await growthDuring(service, runSmallJobs)));
  const writes = (added('writes') / SMALL_JOBS).toFixed(1);
  yield ['a one-step job', `${writes} writing transactions, ${kilobytes(added('wal') / SMALL_JOBS)} of WAL`];
  // These are the job's files and its last checkpoint, and the queue's tables are emptied and used again.
  const records = [...growth].filter(([table]) => table !== 'blob_chunks' && table !== 'bullmq');
  const bytes = records.reduce((sum, [, grown]) => sum + grown, 0);
  yield ['its records, with their indexes', kilobytes(bytes / SMALL_JOBS)];
}

/** Step by step, as chains that run side by side store them: that leaves the index less full than a bulk load. */
async function bytesPerMeasurement(service: Service): Promise<number> {
  const [series, steps] = [100, 10_000];
  const growth = await growthDuring(service, () =>
    service.platform.pool.query(
      `INSERT INTO measurements (series_id, step, value)
       SELECT id, step, random() FROM generate_series(2, $2 + 1) AS step, (SELECT id FROM series LIMIT $1) AS chosen
       ORDER BY step, id`,
      [series, steps],
    ),
  );
  return (growth.get('measurements') ?? NaN) / (series * steps);
}

export async function* growthFigures(service: Service): AsyncIterable<Figure> {
  yield* smallJobFigures(service);
  yield ['a measurement, with its index', `${(await bytesPerMeasurement(service)).toFixed(0)} bytes`];
  await service.platform.pool.query('VACUUM ANALYZE');
  yield ['each second, with an idle runner', await ratesNow(service)];
  const chain = tinyJob({ lattice: [4, 4, 4, 4], trajectories: 1_000_000 });
  const { id } = await service.json<{ id: string }>('/v1/jobs', chain);
  while (!(await service.platform.db.series.findFirst({ where: { jobId: id } }))) await sleep(250);
  yield ['each second, with a running job', await ratesNow(service)];
  await service.request(`/v1/jobs/${id}/cancel`, {});
  await service.idle();
}
