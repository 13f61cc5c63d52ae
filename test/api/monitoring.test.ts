import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { paced } from '../../api/metrics/pacing.js';
import { type Api, startApi } from '../../api/server.js';
import { ErgodicClient } from '../../src/client/client.js';
import { countBusySlots } from '../../src/platform/census.js';
import { claimJob } from '../../src/platform/jobs/attempts.js';
import { createLog } from '../../src/platform/log.js';
import { packagePath } from '../../src/platform/package-root.js';
import { openPlatform, type Platform } from '../../src/platform/platform.js';
import { announceRunner } from '../../src/platform/runners.js';
import { quenchedJob, until } from '../support/command.js';
import { LONG_LEASE_SECONDS, SMALL_DEVICE, TOKEN } from '../support/service.js';
import { startPostgres, type TestService } from '../support/services.js';

describe('a monitored service', () => {
  const lines: string[] = [];
  let postgres: TestService, api: Api, platform: Platform, client: ErgodicClient;

  beforeAll(async () => {
    postgres = await startPostgres();
    const log = createLog({ level: 'info', format: 'json', output: (line) => lines.push(line) });
    const settings = { databaseUrl: postgres.url, leaseSeconds: LONG_LEASE_SECONDS, log };
    api = await startApi({ ...settings, port: 0, adminToken: TOKEN });
    platform = await openPlatform(settings);
    client = new ErgodicClient({ url: api.url, token: TOKEN });
  });

  afterAll(async () => {
    await Promise.all([api?.close(), platform?.close()]);
    await postgres.stop();
  });

  async function scrape(): Promise<Record<string, number>> {
    const text = await (await fetch(`${api.url}/metrics`)).text();
    const samples = [...text.matchAll(/^ergodic_(.*) (\S+)$/gm)];
    return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
  }

  it('counts jobs, slots, attempts and requests', async () => {
    const [running, cancelled] = [await client.submit(quenchedJob()), await client.submit(quenchedJob())];
    await client.submit(quenchedJob());
    await client.submit(quenchedJob({}, { after: [running.id] }));
    await client.cancel(cancelled.id);
    const runnerId = crypto.randomUUID();
    await announceRunner(platform, runnerId, [SMALL_DEVICE, { ...SMALL_DEVICE, trouble: 'it rests' }]);
    for (const { id } of [running, await client.submit(quenchedJob())]) {
      await claimJob(platform, { id, dispatch: 1, priority: 0 }, { runnerId, slot: 0, device: SMALL_DEVICE });
    }
    await platform.pool.query(
      `INSERT INTO attempts (job_id, number, runner_id, host, device, version, outcome, ended_at)
       SELECT $1, number, $2, '', '{}', '', 'crashed', now() - number * interval '40 minutes' FROM generate_series(1, 2) number`,
      [cancelled.id, runnerId],
    );
    await fetch(`${api.url}/no/such/route`);

    // On a busy machine the first scrape may not wait for the last reading.
    await until(async () => 'stored_bytes{use="files"}' in (await scrape()));
    const metrics = await scrape();
    expect(metrics).toMatchObject({
      database_up: 1,
      'jobs{state="queued"}': 2,
      'jobs{state="failed"}': 0,
      'jobs_by_kind{kind="lattice.hmc",state="cancelled"}': 1,
      'jobs_by_kind{kind="cfd.flow",state="running"}': 0,
      ready_jobs: 1,
      'slots{backend="cpu"}': 2,
      'jobs{state="running"}': 2,
      'troubled_slots{backend="cpu"}': 1,
      'busy_slots{backend="cpu"}': 1,
      'attempts{outcome="crashed"}': 2,
      'recent_attempts{outcome="crashed"}': 1,
      'attempts{outcome="completed"}': 0,
      'stored_bytes{use="checkpoints"}': 0,
      'http_request_duration_seconds_count{method="POST",route="/v1/jobs"}': 5,
      'http_requests_total{method="GET",route="unknown",status="404"}': 1,
    });
    expect(metrics.oldest_ready_job_seconds).toBeGreaterThan(0);
    expect(metrics['table_bytes{table="jobs"}']).toBeGreaterThan(0);
    expect(metrics.database_connections).toBeGreaterThan(1);
    expect(metrics.database_connections_limit).toBeGreaterThan(metrics.database_connections);
  });

  it('counts every slot that a job of several ranks holds, and a shared one once', async () => {
    const runnerId = crypto.randomUUID();
    const device = { ...SMALL_DEVICE, backend: 'cuda' as const };
    await announceRunner(platform, runnerId, Array(5).fill(device));
    for (const held of [{ slot: 0 }, { slot: 0 }, { slot: 1, otherSlots: [2, 3] }]) {
      const { id } = await client.submit(quenchedJob());
      await claimJob(platform, { id, dispatch: 1, priority: 0 }, { runnerId, device, ...held });
    }
    expect((await client.runners()).find(({ id }) => id === runnerId)).toMatchObject({ busySlots: 4 });
    expect(await countBusySlots(platform)).toContainEqual({ backend: 'cuda', count: 4 });
  });

  it('has every metric that the alert rules name', async () => {
    const rules = readFileSync(packagePath('deploy', 'prometheus', 'alerts.yml'), 'utf8');
    const named = [...rules.matchAll(/\bergodic_(\w+)/g)].map(([, name]) => name);
    const served = Object.keys(await scrape()).map((sample) => sample.split('{')[0]);
    expect(named).not.toEqual([]);
    expect(served).toEqual(expect.arrayContaining(named));
  });

  it('logs changes and refusals, but no token and no read that went well', async () => {
    lines.length = 0;
    await client.runners();
    await client.submit(quenchedJob());
    await fetch(`${api.url}/v1/jobs/${TOKEN}?key=${TOKEN}`, {
      headers: { authorization: 'Bearer a-wrong-token' },
    });
    const requests = () => lines.map((line) => JSON.parse(line)).filter(({ msg }) => msg === 'request');
    await until(() => requests().length >= 2);
    expect(requests()).toMatchObject([
      { method: 'POST', path: '/v1/jobs', tokenId: 1, from: '127.0.0.1', ms: expect.any(Number) },
      { method: 'GET', path: '/v1/jobs/[hidden]', status: 401 },
    ]);
    expect(lines.join()).not.toMatch(/a-wrong-token|for-tests/);
  });

  it('says that the database is down, and shows no old counts', async () => {
    await postgres.stop();
    const metrics = await scrape();
    expect(metrics.database_up).toBe(0);
    expect(metrics).not.toHaveProperty('ready_jobs');
  });
});

it.each([
  { costMs: 2, runs: 600 },
  { costMs: 500, runs: 12 },
  { costMs: 20_000, runs: 2 },
])('paces work of $costMs ms, asked for each second of ten minutes', async ({ costMs, runs }) => {
  let [now, done] = [0, 0];
  async function work() {
    now += costMs;
    done++;
  }
  const ask = paced(work, () => now);
  for (; now < 600_000; now = 1000 * Math.floor(now / 1000 + 1)) await ask();
  expect(done).toBe(runs);
});
