/** How many jobs the API accepts in a second, on each queue, and what each costs. */
import { randomUUID } from 'node:crypto';
import { formatBytes } from '../../src/compute/description.js';
import { announceRunner, withdrawRunner } from '../../src/platform/runners.js';
import { every } from '../../src/platform/timing.js';
import { type Figure, median, milliseconds, quantile } from './figures.js';
import { tinyJob } from './jobs.js';
import { Load } from './load.js';
import { startRedis } from './redis.js';
import { type Service, withService } from './service.js';
import { parentOf, processorMs, residentBytes } from './usage.js';

const PER_SECOND = 300;
const SECONDS = 60;
const SAMPLE_MS = 1000;
const MEMORY_PARTS = 6;
/** The runs after the first take this share of its time. */
const SHORT_RUN = 1 / 6;
const MANY_CLIENTS = 32;

const GPU = {
  backend: 'cuda',
  name: 'a busy GPU',
  compiler: 'none',
  memoryBytes: 2 ** 36,
  largestBufferBytes: 2 ** 36,
} as const;

/** Each is the first of its ensemble, and has a memory estimate of its own. */
function dynamicalJob(index: number) {
  const quarks = [{ action: 'wilson', flavours: 2, kappa: 0.13, csw: 1.76 }];
  const gauge = { beta: 5 + index / 1e6 + Math.random() / 1e6 };
  return { kind: 'lattice.hmc', spec: { lattice: [16, 16, 16, 32], gauge, quarks, trajectories: 100 } };
}

function rateOf({ latencies, errors }: Load, seconds: number): string {
  const failures =
    errors.length === 0 ? 'no error' : `${errors.length} errors (${[...new Set(errors)].join(', ')})`;
  const [middle, most] = [median(latencies), quantile(latencies, 0.99)].map(milliseconds);
  return `${(latencies.length / seconds).toFixed(0)}/s, ${failures}; median ${middle}, 99% within ${most}`;
}

async function secondsOf(work: Promise<void>): Promise<number> {
  const began = performance.now();
  await work;
  return (performance.now() - began) / 1000;
}

function peaksOf(samples: readonly number[]): string {
  const length = samples.length / MEMORY_PARTS;
  const parts = Array.from({ length: MEMORY_PARTS }, (_, part) =>
    samples.slice(Math.floor(part * length), Math.ceil((part + 1) * length)),
  );
  return parts.map((part) => formatBytes(Math.max(...part))).join(', ');
}

async function* steadyFigures(service: Service, seconds: number): AsyncGenerator<Figure> {
  const { platform, apiPid } = service;
  const { rows } = await platform.pool.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
  const pids = [apiPid, await parentOf(rows[0]?.pid ?? NaN)];
  const before = await Promise.all(pids.map(processorMs));
  const memory = [await residentBytes(apiPid)];
  const sample = async () => void memory.push(await residentBytes(apiPid));
  const sampler = every(SAMPLE_MS, sample, platform.trouble);

  const load = new Load(service, dynamicalJob);
  const taken = await secondsOf(load.atRate(PER_SECOND, seconds));
  await sampler.stop();
  const after = await Promise.all(pids.map(processorMs));
  const accepted = load.latencies.length;
  const [api, database] = after.map((ms, index) => ((ms - (before[index] ?? NaN)) / accepted).toFixed(2));
  yield [`  ${PER_SECOND} a second for ${seconds} s`, rateOf(load, taken)];
  yield ['    jobs accepted, and stored', `${accepted}, ${await platform.db.job.count()}`];
  yield ['    processor time for each', `${api} ms in the API, ${database} ms in PostgreSQL`];
  yield [`    the API's memory, at its peak in each of ${MEMORY_PARTS} parts`, peaksOf(memory)];
}

/** The runner is only an entry in the register, so every job is put in a queue, and stays there. */
async function* queueingFigures(service: Service, seconds: number): AsyncGenerator<Figure> {
  const { platform } = service;
  const id = randomUUID();
  const announce = async () => {
    await announceRunner(platform, id, [GPU]);
  };
  await announce();
  const presence = every(SAMPLE_MS, announce, platform.trouble);
  try {
    yield* steadyFigures(service, seconds);
    for (const clients of [1, MANY_CLIENTS]) {
      const load = new Load(service, dynamicalJob);
      const taken = await secondsOf(load.flatOut(clients, SHORT_RUN * seconds));
      yield [`  flat out, with ${clients} at a time`, rateOf(load, taken)];
    }
  } finally {
    await presence.stop();
    await withdrawRunner(platform, id);
  }
}

async function* drainingFigures(service: Service, seconds: number): AsyncGenerator<Figure> {
  const load = new Load(service, () => tinyJob());
  const taken = await secondsOf(load.atRate(PER_SECOND, SHORT_RUN * seconds));
  yield [`  ${PER_SECOND} a second, while a runner here works on them`, rateOf(load, taken)];
}

export async function* submissionFigures(scale: number, queues: readonly string[]): AsyncGenerator<Figure> {
  for (const queue of queues) {
    yield [`submissions, with the queue in ${queue}`, ''];
    const redis = queue === 'redis' ? await startRedis() : undefined;
    // Flat out, the rate limit might be what is measured.
    const settings = { REDIS_URL: redis?.url ?? '', ERGODIC_RATE_LIMIT: '0' };
    try {
      yield* withService((service) => queueingFigures(service, scale * SECONDS), settings, {
        withRunner: false,
      });
      yield* withService((service) => drainingFigures(service, scale * SECONDS), settings);
    } finally {
      await redis?.stop();
    }
  }
}
