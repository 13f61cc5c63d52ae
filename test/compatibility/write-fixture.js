/**
 * Writes a small store of this release, for later releases to open: `node test/compatibility/write-fixture.js`, after
 * a build. It has a backup, an unfinished folder of `ergodic run`, and what the API said of it all. A fixture that
 * has been released is never written again.
 */
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startApi } from '../../dist/api/server.js';
import { ErgodicClient } from '../../dist/src/client/client.js';
import { openDevice } from '../../dist/src/compute/open.js';
import { backUp } from '../../dist/src/platform/backup/back-up.js';
import { claimJob } from '../../dist/src/platform/jobs/attempts.js';
import { endAttempt } from '../../dist/src/platform/jobs/endings.js';
import { perform } from '../../dist/src/platform/jobs/perform.js';
import { findJob } from '../../dist/src/platform/jobs/rows.js';
import { packagePath } from '../../dist/src/platform/package-root.js';
import { openPlatform } from '../../dist/src/platform/platform.js';
import { supervisePostgres } from '../../dist/src/platform/postgres/supervisor.js';
import { VERSION } from '../../dist/src/version.js';

const TOKEN = 'the-token-of-the-fixture';
const PAUSED_AT = 3;

const chain = (spec, seed) => ({
  kind: 'lattice.hmc',
  seed,
  spec: {
    lattice: [2, 2, 2, 4],
    gauge: { beta: 5.7 },
    integrator: { steps: 4, length: 0.3 },
    thermalization: 1,
    trajectories: 5,
    ...spec,
  },
});

/** They are short, so that the dynamics do not amplify another processor's rounding. */
const INTERRUPTED = [
  chain({}, 1),
  {
    kind: 'cfd.flow',
    seed: 1,
    spec: {
      mesh: { box: { min: [0, 0], max: [1, 1], cells: [4, 4] } },
      fluid: { density: 1, viscosity: 0.1 },
      boundaries: [{ group: 'ymax', type: 'velocity', velocity: [1, 0] }],
      time: { step: 0.05, end: 0.3 },
      probes: [[0.4, 0.6]],
    },
  },
  {
    kind: 'nbody.evolve',
    seed: 1,
    spec: { particles: { plummer: { count: 32 } }, timeStep: 0.01, steps: 6 },
  },
];

/** Plays the runner. A job yields only after computing for as long as it took to set up, unless the clock stands. */
async function run({ platform, device, client }, id, pausedAt = Infinity) {
  const attempt = await claimJob(platform, await findJob(platform, id), {
    runnerId: randomUUID(),
    device: device.info,
  });
  let steps = 0;
  const now = performance.now();
  performance.now = () => now;
  const ending = await perform(
    platform,
    device,
    attempt,
    new AbortController().signal,
    () => ++steps === pausedAt,
  );
  delete performance.now;
  const { state, error } = await endAttempt(platform, attempt, ending);
  if (state === 'failed') throw new Error(error.message);
  if (state === 'queued') await client.pause(id);
}

/** The answers to these routes, by path. */
async function answersTo(url, paths) {
  const headers = { authorization: `Bearer ${TOKEN}` };
  const answers = {};
  for (const path of paths) {
    const response = await fetch(`${url}/v1${path}`, { headers });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    answers[path] = await response.json();
  }
  return answers;
}

async function pathsOf(client, campaignId) {
  const paths = [`/campaigns/${campaignId}`, `/campaigns/${campaignId}/results?observable=plaquette`];
  for (const { id } of await client.jobs()) {
    const series = (await client.observables(id)).map(
      ({ name }) => `/observables/${encodeURIComponent(name)}`,
    );
    paths.push(...['', '/files', '/logs', ...series].map((rest) => `/jobs/${id}${rest}`));
  }
  for (const { id } of await client.ensembles.list()) {
    paths.push(...['/configurations', '/observables/plaquette'].map((rest) => `/ensembles/${id}${rest}`));
  }
  return paths;
}

async function writeService(service, folder) {
  const { client, platform } = service;
  const finished = await client.submit(chain({ saveEvery: 5 }, 2));
  await run(service, finished.id);
  const [saved] = await client.files(finished.id);
  const measurement = await client.submit({
    kind: 'lattice.measure',
    spec: { configuration: { file: saved.id } },
  });
  await run(service, measurement.id);
  const upload = await client.upload(Buffer.from('an upload that no job uses\n'));

  const campaign = await client.campaigns.submit({
    seed: 3,
    job: chain({}),
    sweep: { 'gauge.beta': [5.5, 5.9] },
  });
  for (const { id } of await client.jobs({ state: 'queued' })) await run(service, id);
  await client.campaigns.wait(campaign.id);

  const paused = [];
  for (const job of INTERRUPTED) {
    paused.push((await client.submit(job)).id);
    await run(service, paused.at(-1), PAUSED_AT);
  }
  const answers = await answersTo(client.url, await pathsOf(client, campaign.id));
  await backUp(platform, join(folder, 'backup'));

  const endings = {};
  for (const id of paused) {
    await client.resume(id);
    await run(service, id);
    const series = await Promise.all(
      (await client.observables(id)).map(({ name }) =>
        client.observable(id, name).then(({ values }) => [name, values]),
      ),
    );
    endings[id] = { series: Object.fromEntries(series), result: (await client.job(id)).result };
  }
  return {
    token: TOKEN,
    pausedAt: PAUSED_AT,
    finished: finished.id,
    files: [saved.id, upload.id],
    answers,
    endings,
  };
}

/** As a run leaves its folder when it is killed before its last checkpoint. */
function writeRun(folder) {
  writeFileSync(join(folder, 'job.json'), JSON.stringify({ ...chain({}, 4), checkpointEvery: PAUSED_AT }));
  const args = [
    packagePath('dist', 'cli', 'main.js'),
    'run',
    'job.json',
    '--device',
    'cpu',
    '--out',
    'run',
    '--json',
  ];
  const report = JSON.parse(execFileSync(process.execPath, args, { cwd: folder }).toString());
  for (const name of ['result.json', 'checkpoints/000006.json', 'checkpoints/000006.state'])
    rmSync(join(folder, 'run', name));
  return report.observables.plaquette.values;
}

const target = packagePath('test', 'compatibility', `${VERSION}.tar.gz`);
if (existsSync(target))
  throw new Error(`${target} exists. Delete it only if ${VERSION} has not been released`);
const scratch = mkdtempSync(join(tmpdir(), 'ergodic-fixture-'));
const cleanUps = [() => rmSync(scratch, { recursive: true })];
try {
  const folder = join(scratch, 'fixture');
  mkdirSync(folder);
  const postgres = await supervisePostgres({ folder: join(scratch, 'postgres'), disposable: true });
  cleanUps.push(() => postgres.stop());
  const settings = { databaseUrl: postgres.url, leaseSeconds: 600 };
  const api = await startApi({ ...settings, leaseSeconds: 1, port: 0, adminToken: TOKEN });
  cleanUps.push(() => api.close());
  const [platform, device] = await Promise.all([openPlatform(settings), openDevice('cpu')]);
  cleanUps.push(
    () => platform.close(),
    () => device.close(),
  );

  const client = new ErgodicClient({ url: api.url, token: TOKEN });
  const expected = { ...(await writeService({ platform, device, client }, folder)), run: writeRun(folder) };
  writeFileSync(join(folder, 'expected.json'), JSON.stringify(expected));
  execFileSync('tar', ['-czf', target, '-C', folder, '.']);
  console.log(`Wrote ${target}`);
} finally {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
}
