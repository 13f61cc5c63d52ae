/** What writing in the background gains, for a chain that stores a configuration and a checkpoint at every step. */
import { randomUUID } from 'node:crypto';
import type { Device } from '../../src/compute/device.js';
import { openDevice } from '../../src/compute/open.js';
import { runJob } from '../../src/kinds/run.js';
import { WriteBehind } from '../../src/kinds/write-behind.js';
import { claimJob } from '../../src/platform/jobs/attempts.js';
import { DatabaseSink } from '../../src/platform/jobs/database-sink.js';
import { endAttempt } from '../../src/platform/jobs/endings.js';
import { documentOf, findJob } from '../../src/platform/jobs/rows.js';
import type { JobResource } from '../../src/platform/jobs/resources.js';
import type { Figure } from './figures.js';
import type { Service } from './service.js';

const TRAJECTORIES = 8;
const LATTICE = [16, 16, 16, 16];
/** A step must last for writing to hide behind it. */
const SWEEPS_ON_A_GPU = 500;
const WRITING_PHASES = ['output', 'checkpoint'];

/** No runner renews the lease, so the attempt gets a long one. */
const LEASE_MS = 3_600_000;

async function runChain(service: Service, device: Device, trajectories: number, inBackground: boolean) {
  const platform = { ...service.platform, leaseMs: LEASE_MS };
  const heatbath = { sweeps: device.info.backend === 'cpu' ? 1 : SWEEPS_ON_A_GPU };
  const update = { algorithm: 'heatbath', heatbath, thermalization: 0, trajectories, saveEvery: 1 };
  const spec = { lattice: LATTICE, gauge: { beta: 6 }, ...update };
  const { id } = await service.json<JobResource>('/v1/jobs', { kind: 'lattice.hmc', spec });
  const row = await findJob(platform, id);
  const attempt = await claimJob(platform, row, { runnerId: randomUUID(), device: device.info });
  if (!attempt) throw new Error('the job could not be claimed');

  const database = new DatabaseSink(platform, attempt, row);
  const behind = new WriteBehind(database);
  const sink = inBackground ? behind : database;
  const began = performance.now();
  const outcome = await runJob({ job: documentOf(row), device, inputs: new Map(), sink });
  await behind.drain();
  const seconds = (performance.now() - began) / 1000;
  await endAttempt(platform, attempt, { outcome: 'completed', ...outcome });

  const writing = outcome.timings.filter(({ phase }) => WRITING_PHASES.includes(phase));
  const waited = writing.reduce((sum, timing) => sum + timing.seconds, 0);
  return `${seconds.toFixed(1)} s, of which the device waited ${waited.toFixed(1)} s for writing`;
}

/** On `cpu` it computes with one thread, so that a core is left for the writing, as beside a GPU. */
export async function* writeFigures(service: Service): AsyncGenerator<Figure> {
  process.env.ERGODIC_THREADS = '1';
  const device = await openDevice('auto');
  try {
    yield ['device', `${device.info.name} (${device.info.backend})`];
    // This compiles the kernels, and starts the thread.
    await runChain(service, device, 1, true);
    const work = `${TRAJECTORIES} saved steps on ${LATTICE.join('x')}`;
    yield [`${work}, written in line`, await runChain(service, device, TRAJECTORIES, false)];
    yield [`${work}, written behind`, await runChain(service, device, TRAJECTORIES, true)];
  } finally {
    await device.close();
  }
}
