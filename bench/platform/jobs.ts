/** How soon a job starts, and how much the platform adds to it. */
import { buffer } from 'node:stream/consumers';
import { openDevice } from '../../src/compute/open.js';
import { parseJob } from '../../src/kinds/job.js';
import { runJob, type Sink } from '../../src/kinds/run.js';
import type { JobResource } from '../../src/platform/jobs/resources.js';
import { type Figure, median, milliseconds, spread, timesOf } from './figures.js';
import type { Service } from './service.js';

const WARM_UP_JOBS = 30;
const SINGLE_JOBS = 30;
const QUEUED_JOBS = 200;
const CAMPAIGN = { points: 250, replicas: 4 };

/** The smallest job that stores all that a job can: observables, a file, a checkpoint and a result. */
export function tinyJob(spec: object = {}) {
  const tiny = { lattice: [2, 2, 2, 2], gauge: { beta: 5.7 }, thermalization: 0, trajectories: 1 };
  return { kind: 'lattice.hmc', spec: { ...tiny, ...spec } };
}

/** The time of the job itself, with no service, and its output thrown away. */
async function bareMilliseconds(): Promise<number> {
  const nothing = () => Promise.resolve();
  const sink: Sink = {
    started: nothing,
    stepped: nothing,
    file: nothing,
    checkpoint: ({ content }) => buffer(content).then(nothing),
    log: () => undefined,
  };
  process.env.ERGODIC_THREADS = '1';
  const device = await openDevice('cpu');
  const run = { job: parseJob(tinyJob()), device, inputs: new Map(), sink };
  const times = await timesOf(QUEUED_JOBS, () => runJob(run)).finally(() => device.close());
  return median(times);
}

/** The database is on this machine, so its clock is ours. */
async function singleJobs(service: Service): Promise<{ starts: number[]; runs: number[] }> {
  const [starts, runs]: [number[], number[]] = [[], []];
  while (starts.length < SINGLE_JOBS) {
    const sent = Date.now();
    const { id } = await service.json<JobResource>('/v1/jobs', tinyJob());
    await service.idle();
    const { startedAt, finishedAt } = await service.json<JobResource>(`/v1/jobs/${id}`);
    starts.push(Date.parse(startedAt ?? '') - sent);
    runs.push(Date.parse(finishedAt ?? '') - Date.parse(startedAt ?? ''));
  }
  return { starts, runs };
}

/** From the start of one job to the start of the next, on average, while the queue is never empty. */
async function period(
  { platform }: Service,
  where: { name: string } | { campaignId: string },
): Promise<number> {
  const { _min, _max, _count } = await platform.db.job.aggregate({
    where: { ...where, state: 'completed' },
    _min: { startedAt: true },
    _max: { startedAt: true },
    _count: true,
  });
  return (Number(_max.startedAt) - Number(_min.startedAt)) / (_count - 1);
}

/** A long job holds the slot while the others are submitted. */
async function queuedJobs(service: Service, name: string, count: number): Promise<number> {
  const blocker = await service.json<JobResource>('/v1/jobs', tinyJob({ trajectories: 10_000_000 }));
  for (let job = 0; job < count; job++) await service.json('/v1/jobs', { ...tinyJob(), name });
  await service.json(`/v1/jobs/${blocker.id}/cancel`, {});
  await service.idle();
  await service.platform.db.series.deleteMany({ where: { jobId: blocker.id } });
  return period(service, { name });
}

async function* campaignFigures(service: Service, bare: number): AsyncGenerator<Figure> {
  const { points, replicas } = CAMPAIGN;
  const sweep = { 'gauge.beta': Array.from({ length: points }, (_, point) => 5 + point / 1000) };
  const began = performance.now();
  const { id } = await service.json<{ id: string }>('/v1/campaigns', { job: tinyJob(), sweep, replicas });
  yield [`a campaign of ${points * replicas} jobs is accepted in`, milliseconds(performance.now() - began)];
  await service.idle();
  yield [
    'added to each job of that campaign',
    milliseconds((await period(service, { campaignId: id })) - bare),
  ];
}

export async function* jobFigures(service: Service): AsyncGenerator<Figure> {
  const bare = await bareMilliseconds();
  yield ['a one-trajectory job on 2^4, with no service', milliseconds(bare)];
  await queuedJobs(service, 'warm-up', WARM_UP_JOBS);
  const { starts, runs } = await singleJobs(service);
  yield ['from its POST to its start, on an idle runner', spread(starts)];
  yield ['added from its start to its end', spread(runs.map((run) => run - bare))];
  const each = await queuedJobs(service, 'queued', QUEUED_JOBS);
  yield [`added to each of ${QUEUED_JOBS} queued jobs, start to start`, milliseconds(each - bare)];
  yield* campaignFigures(service, bare);
}
