/** Many runners drain a queue of small jobs. It throws unless each ran once. */
import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { every } from '../../src/platform/timing.js';
import type { Figure } from './figures.js';
import { tinyJob } from './jobs.js';
import { startRedis } from './redis.js';
import { type Service, startCommand, stopCommand, withService } from './service.js';

const RUNNERS = 32;
const JOBS = 5000;
const SUBMITTERS = 8;
/** Runners that start all at once would starve those already there of the cores, and so of their leases. */
const STARTED_TOGETHER = 2;
const COUNT_EVERY_MS = 500;
/** Longer than a pool keeps a connection that it does not use. */
const SETTLING_MS = 12_000;
const IDLE_SAMPLE_MS = 10_000;

async function numberOf({ platform }: Service, query: string): Promise<number> {
  const { rows } = await platform.pool.query<[string]>({ text: query, rowMode: 'array' });
  return Number(rows[0]?.[0]);
}

function connections(service: Service): Promise<number> {
  return numberOf(service, `SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'`);
}

async function* idleFigures(service: Service): AsyncGenerator<Figure> {
  const commits = () =>
    numberOf(service, 'SELECT xact_commit FROM pg_stat_database WHERE datname = current_database()');
  await sleep(SETTLING_MS);
  const before = await commits();
  await sleep(IDLE_SAMPLE_MS);
  const rate = (1000 * ((await commits()) - before)) / IDLE_SAMPLE_MS;
  yield ['  while they idle', `${await connections(service)} connections, ${rate.toFixed(0)} transactions/s`];
}

async function submitAll(service: Service, jobs: number): Promise<void> {
  let left = jobs;
  async function submitter(): Promise<void> {
    while (left-- > 0) await service.json('/v1/jobs', tinyJob());
  }
  await Promise.all(Array.from({ length: SUBMITTERS }, submitter));
}

async function checkEachRanOnce(service: Service, jobs: number): Promise<void> {
  const counts = {
    'jobs stored': 'SELECT count(*) FROM jobs',
    'jobs completed at their first attempt': `SELECT count(*) FROM jobs WHERE state = 'completed' AND attempt_count = 1`,
    attempts: 'SELECT count(*) FROM attempts',
    'jobs with a checkpoint': 'SELECT count(DISTINCT job_id) FROM checkpoints',
    plaquettes: `SELECT count(*) FROM measurements JOIN series ON series.id = series_id WHERE name = 'plaquette'`,
  };
  for (const [what, query] of Object.entries(counts)) {
    const count = await numberOf(service, query);
    if (count !== jobs) throw new Error(`${jobs} jobs were submitted, but there are ${count} ${what}`);
  }
}

async function* drain(service: Service, jobs: number): AsyncGenerator<Figure> {
  let most = 0;
  const counting = every(
    COUNT_EVERY_MS,
    async () => {
      most = Math.max(most, await connections(service));
    },
    service.platform.trouble,
  );
  const began = performance.now();
  await submitAll(service, jobs)
    .then(() => service.idle())
    .finally(() => counting.stop());
  const seconds = (performance.now() - began) / 1000;
  await checkEachRanOnce(service, jobs);
  const workers = await numberOf(service, 'SELECT count(DISTINCT runner_id) FROM attempts');
  yield [
    `  ${jobs} jobs submitted and run, each once, in`,
    `${seconds.toFixed(0)} s (${(jobs / seconds).toFixed(1)}/s)`,
  ];
  yield ['  runners that took part', `${workers}`];
  yield ['  most connections meanwhile, with those of the API', `${most}`];
}

async function* fleetFigures(service: Service, REDIS_URL: string, scale: number): AsyncGenerator<Figure> {
  const settings = { REDIS_URL, DATABASE_URL: service.platform.pool.options.connectionString };
  const runners: ChildProcess[] = [];
  const start = async () => runners.push(await startCommand(['runner', '--device', 'cpu'], settings));
  try {
    while (runners.length < RUNNERS * Math.min(scale, 1))
      await Promise.all(Array.from({ length: STARTED_TOGETHER }, start));
    yield [`runners, with the queue in ${REDIS_URL ? 'Redis' : 'PostgreSQL'}`, `${runners.length}`];
    yield* drain(service, Math.round(JOBS * scale));
    yield* idleFigures(service);
  } finally {
    await Promise.all(runners.map(stopCommand));
  }
}

export async function* drainFigures(
  scale: number,
  queues: readonly ('postgres' | 'redis')[],
): AsyncGenerator<Figure> {
  for (const queue of queues) {
    const redis = queue === 'redis' ? await startRedis() : undefined;
    const REDIS_URL = redis?.url ?? '';
    try {
      const figures = (service: Service) => fleetFigures(service, REDIS_URL, scale);
      yield* withService(figures, { REDIS_URL }, { withRunner: false });
    } finally {
      await redis?.stop();
    }
  }
}
