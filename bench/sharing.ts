/**
 * What a campaign of small chains gains over one chain, through a real runner with its default settings:
 * `node dist/bench/sharing.js [--device cuda] [--replicas 1,4,12] [--jobs-per-slot N] [--seconds 3] [--only TEXT]`.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { type Service, startService } from './platform/service.js';

const POLL_MS = 40;
/** From a hot start the solves grow longer at first. */
const SETTLING_STEPS = 15;
const SPECS = {
  'quenched 8^4': { lattice: [8, 8, 8, 8], gauge: { beta: 6 }, integrator: { steps: 20 } },
  'two flavours 8^4': {
    lattice: [8, 8, 8, 8],
    gauge: { beta: 5.6 },
    quarks: [{ flavours: 2, kappa: 0.15 }],
    integrator: { steps: 10 },
  },
  'quenched 16^4': { lattice: [16, 16, 16, 16], gauge: { beta: 6 }, integrator: { steps: 30 } },
};

const { values } = parseArgs({
  options: {
    device: { type: 'string', default: 'cuda' },
    replicas: { type: 'string', default: '1,4,12' },
    'jobs-per-slot': { type: 'string' },
    seconds: { type: 'string', default: '3' },
    only: { type: 'string', default: '' },
  },
});

/** Of the campaign's chains that are running. */
async function stepsOf({ platform }: Service, campaignId: string): Promise<number[]> {
  const select = { state: true, attemptCount: true, error: true, step: true };
  const jobs = await platform.db.job.findMany({ where: { campaignId }, select });
  const troubled = jobs.find(({ state, attemptCount }) => state === 'failed' || attemptCount > 1);
  if (troubled) throw new Error(`a job did not run undisturbed: ${JSON.stringify(troubled.error)}`);
  return jobs.filter(({ state }) => state === 'running').map(({ step }) => step);
}

/** The trajectories of all chains, at the moment when some more have just been stored. */
async function nextCount(service: Service, campaignId: string): Promise<{ count: number; at: number }> {
  const total = async () => (await stepsOf(service, campaignId)).reduce((sum, steps) => sum + steps);
  const before = await total();
  for (;;) {
    await sleep(POLL_MS);
    const count = await total();
    if (count > before) return { count, at: performance.now() };
  }
}

/** By spec. */
const firstReplicas = new Map<object, string>();

/** The first replica has the same seed in every campaign, and its neighbours must not change a bit of it. */
async function checkFirstReplica(service: Service, spec: object, campaignId: string): Promise<void> {
  const { id } = await service.platform.db.job.findFirstOrThrow({ where: { campaignId, replica: 0 } });
  const { values: deltaH } = await service.json<{ values: number[] }>(`/v1/jobs/${id}/observables/deltaH`);
  const chain = deltaH.slice(0, SETTLING_STEPS).join();
  if (chain !== (firstReplicas.get(spec) ?? chain)) throw new Error('a chain differs beside others');
  firstReplicas.set(spec, chain);
}

/** Of all the chains together, once `atOnce` of them have settled. */
async function trajectoriesPerSecond(service: Service, spec: object, replicas: number, atOnce: number) {
  const job = {
    kind: 'lattice.hmc',
    spec: { ...spec, start: 'hot', thermalization: 0, trajectories: 1_000_000 },
  };
  const began = performance.now();
  const { id } = await service.json<{ id: string }>('/v1/campaigns', { job, replicas, seed: 1 });
  const settled = async () => (await stepsOf(service, id)).filter((steps) => steps >= SETTLING_STEPS).length;
  while ((await settled()) < atOnce) await sleep(POLL_MS);
  const settling = ((performance.now() - began) / 1000).toFixed(1);
  process.stderr.write(`${atOnce} took ${settling} s to start and settle\n`);
  const first = await nextCount(service, id);
  await sleep(1000 * Number(values.seconds));
  const last = await nextCount(service, id);
  await service.json(`/v1/campaigns/${id}/cancel`, {});
  await service.idle();
  await checkFirstReplica(service, spec, id);
  return (1000 * (last.count - first.count)) / (last.at - first.at);
}

async function measure(service: Service): Promise<void> {
  type Runners = { items: [{ devices: [{ name: string; jobsAtOnce: number }] }] };
  const [{ name, jobsAtOnce }] = (await service.json<Runners>('/v1/runners')).items[0].devices;
  process.stdout.write(`trajectories a second by replicas, on ${name} with up to ${jobsAtOnce} at once\n`);
  for (const [title, spec] of Object.entries(SPECS).filter(([title]) => title.includes(values.only))) {
    const rates = [];
    for (const replicas of values.replicas.split(',').map(Number)) {
      const rate = await trajectoriesPerSecond(service, spec, replicas, Math.min(replicas, jobsAtOnce));
      rates.push(`${replicas}: ${rate.toFixed(1)}`);
    }
    process.stdout.write(`${title.padEnd(20)}${rates.join('   ')}\n`);
  }
}

const flags = values['jobs-per-slot'] ? ['--jobs-per-slot', values['jobs-per-slot']] : [];
const service = await startService({}, { runnerFlags: ['--device', values.device, ...flags] });
await measure(service).finally(() => service.stop());
