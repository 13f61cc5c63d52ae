/**
 * What a device gains from running several small jobs at once, through a real runner:
 * `node dist/bench/sharing.js [--device cuda] [--lanes 1,2,4] [--seconds 3]`.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startRunner } from '../runners/runner.js';
import { BACKEND_NAMES } from '../src/compute/description.js';
import { createLog } from '../src/platform/log.js';
import { type Service, startService } from './platform/service.js';

const POLL_MS = 100;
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
    lanes: { type: 'string', default: '1,2,4' },
    seconds: { type: 'string', default: '3' },
  },
});
const device = BACKEND_NAMES.find((name) => name === values.device);
if (!device) throw new Error(`--device must be one of ${BACKEND_NAMES.join(', ')}`);

async function stepsOf({ platform }: Service, ids: string[]): Promise<number[]> {
  const jobs = await platform.db.job.findMany({ where: { id: { in: ids } } });
  const troubled = jobs.find(({ state, attemptCount }) => state === 'failed' || attemptCount > 1);
  if (troubled) throw new Error(`a job did not run undisturbed: ${JSON.stringify(troubled.error)}`);
  return jobs.map(({ step }) => step);
}

/** Of all the jobs together, once each has compiled its kernels. */
async function trajectoriesPerSecond(service: Service, spec: object, jobs: number): Promise<number> {
  const job = {
    kind: 'lattice.hmc',
    spec: { ...spec, start: 'hot', thermalization: 0, trajectories: 10_000_000 },
  };
  const ids: string[] = [];
  while (ids.length < jobs) ids.push((await service.json<{ id: string }>('/v1/jobs', job)).id);
  while ((await stepsOf(service, ids)).includes(0)) await sleep(POLL_MS);
  const total = async () => (await stepsOf(service, ids)).reduce((sum, steps) => sum + steps);
  const before = await total();
  const began = performance.now();
  await sleep(1000 * Number(values.seconds));
  const rate = (1000 * ((await total()) - before)) / (performance.now() - began);
  for (const id of ids) await service.json(`/v1/jobs/${id}/cancel`, {});
  await service.idle();
  return rate;
}

const lanes = values.lanes.split(',').map(Number);
const service = await startService({}, { withRunner: false });
try {
  const databaseUrl = service.platform.pool.options.connectionString ?? '';
  const settings = { databaseUrl, device, slots: 1, jobsPerSlot: Math.max(...lanes) };
  const runner = await startRunner({ ...settings, log: createLog({ level: 'warn' }) });
  try {
    process.stdout.write(`trajectories a second on ${runner.devices[0]?.name ?? ''}, by jobs at once\n`);
    for (const [name, spec] of Object.entries(SPECS)) {
      const rates = [];
      for (const jobs of lanes)
        rates.push(`${jobs}: ${(await trajectoriesPerSecond(service, spec, jobs)).toFixed(1)}`);
      process.stdout.write(`${name.padEnd(20)}${rates.join('   ')}\n`);
    }
  } finally {
    await runner.close();
  }
} finally {
  await service.stop();
}
