/** What goes wrong around an attempt: the database goes away or fills up, and a newer version has been there. */
import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Device } from '../../src/compute/device.js';
import { openDevice } from '../../src/compute/open.js';
import { encodeCheckpoint } from '../../src/kinds/checkpoint.js';
import { WriteBehind } from '../../src/kinds/write-behind.js';
import { claimJob } from '../../src/platform/jobs/attempts.js';
import { concludeAttempt, CRASH_LIMIT, endAttempt } from '../../src/platform/jobs/endings.js';
import { perform } from '../../src/platform/jobs/perform.js';
import { READER } from '../../src/platform/jobs/readability.js';
import { findJob } from '../../src/platform/jobs/rows.js';
import { settleWaits } from '../../src/platform/jobs/waits.js';
import { openStore } from '../../src/platform/store/store.js';
import { chainJob, expectReferenceChain, holdChainAt } from '../runners/reference-chain.js';
import { beginAttempt, bytesOf } from '../support/attempts.js';
import { quenchedJob, until } from '../support/command.js';
import { lossyProxy } from '../support/lossy-proxy.js';
import { SMALL_DEVICE, useService } from '../support/service.js';

const service = useService();
const COMPLETED = { outcome: 'completed', result: { done: true }, spareSteps: 100, timings: [] } as const;
/** That of the API's reconciler. */
const LEASE_MS = 1000;

let device: Device;
beforeAll(async () => void (device = await openDevice('cpu')));
afterAll(() => device.close());

const sql = (text: string, ...values: unknown[]) => service.platform.pool.query(text, values);
const messagesOf = async (id: string) => (await service.client.logs(id)).map(({ message }) => message);

/** As a runner does it. */
async function attemptAt(id: string, platform = service.platform) {
  const claimant = { runnerId: randomUUID(), device: SMALL_DEVICE };
  const attempt = (await claimJob(platform, await findJob(platform, id), claimant))!;
  const ending = await perform(platform, device, attempt, new AbortController().signal);
  return concludeAttempt(platform, attempt, ending);
}

/** The server stays up, so its start time tells nothing. Gives the time at which the outage was about to end. */
async function outage(ms: number, meanwhile = () => {}): Promise<Date> {
  const admin = new pg.Client(service.connections.databaseUrl.replace('/ergodic?', '/postgres?'));
  await admin.connect();
  await admin.query('ALTER DATABASE ergodic ALLOW_CONNECTIONS false');
  await admin.query(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'ergodic'`);
  meanwhile();
  await sleep(ms);
  const end = new Date();
  await admin.query('ALTER DATABASE ergodic ALLOW_CONNECTIONS true').finally(() => admin.end());
  return end;
}

describe('an outage of the database', () => {
  it('costs a running job no work, and gives silent runners a whole lease to speak', async () => {
    const { client, platform } = service;
    const silent = await client.submit(quenchedJob());
    await beginAttempt(platform, silent.id);
    await holdChainAt(service.connections.databaseUrl, 35);
    const { id } = await client.submit(chainJob());
    const performing = attemptAt(id);
    await service.reaches(id, ({ progress }) => progress.step === 34);

    const short = `UPDATE attempts SET lease_expires_at = now() + interval '1 s' WHERE job_id = $1 RETURNING *`;
    const [{ lease_expires_at: expiry }] = (await sql(short, silent.id)).rows;
    const end = await outage(1.2 * LEASE_MS);
    expect(expiry.getTime()).toBeLessThan(end.getTime());

    expect(await performing).toMatchObject({ state: 'completed', attemptCount: 1, crashes: 0 });
    await expectReferenceChain(client, id);
    expect(await messagesOf(id)).toContainEqual(expect.stringMatching(/^waiting, since/));
    const { provenance } = await service.reaches(silent.id, ({ state }) => state === 'queued');
    expect(Date.parse(provenance.attempts[0].endedAt) - end.getTime()).toBeGreaterThanOrEqual(LEASE_MS);
  });

  it('does not keep a slot that begins to listen during it from its queue', async () => {
    const { queues } = service.platform;
    const taken: unknown[] = [];
    await outage(100, () => {
      const consumer = queues.consume('late', async (dispatch) => void taken.push(dispatch));
      onTestFinished(() => consumer.close());
    });
    const dispatch = { id: randomUUID(), dispatch: 1, priority: 0 };
    await queues.offer('late', [dispatch]);
    await until(() => taken.length > 0);
    expect(taken).toEqual([dispatch]);
  });

  it('doubles nothing that was committed without an answer', async () => {
    const writes = [
      'INTO measurements',
      'INTO job_outputs',
      'INTO checkpoints',
      'UPDATE attempts SET outcome',
    ];
    const proxy = await lossyProxy(service.connections.databaseUrl, writes);
    const store = openStore(proxy.url);
    onTestFinished(() => store.close());
    const { id } = await service.client.submit(chainJob());

    const job = await attemptAt(id, { ...service.platform, ...store, trouble: () => undefined });
    expect([...proxy.unmet]).toEqual([]);
    expect(job).toMatchObject({ state: 'completed', attemptCount: 1 });
    await expectReferenceChain(service.client, id);
    expect(await service.platform.db.configuration.count({ where: { jobId: id } })).toBe(5);
    expect((await messagesOf(id)).filter((message) => message.startsWith('completed'))).toHaveLength(1);
  });
});

describe('a full disk', () => {
  /** The server then answers as it does when it cannot extend a table. Returns what frees the space. */
  async function fillDisk() {
    await sql(`
      CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN RAISE disk_full USING MESSAGE = ''No space left on device''; END';
      CREATE TRIGGER no_space BEFORE INSERT ON blob_chunks EXECUTE FUNCTION no_space()`);
    const free = async () => void (await sql('DROP FUNCTION IF EXISTS no_space CASCADE'));
    onTestFinished(free);
    return free;
  }

  it('makes a job wait and say so, and fails it with the remedy once its patience is over', async () => {
    const { client } = service;
    const { id } = await client.submit(quenchedJob({}, { seed: 11 }));
    const free = await fillDisk();
    vi.stubEnv('ERGODIC_STORE_PATIENCE_SECONDS', '0.1');
    const failed = await attemptAt(id).finally(() => vi.unstubAllEnvs());
    const message = expect.stringMatching(/the database's disk is full.*retry the job/);
    expect(failed).toMatchObject({ state: 'failed', crashes: 0, error: { message } });

    await client.retry(id);
    const performing = attemptAt(id);
    const warnings = async () => (await messagesOf(id)).filter((line) => /^waiting.*disk is full/.test(line));
    await until(async () => (await warnings()).length === 2);
    await free();
    expect(await performing).toMatchObject({ state: 'completed', attemptCount: 2 });
  });
});

describe('large content', () => {
  it('is stored by a thread, from memory and overflow, and only while the attempt owns the job', async () => {
    const { client, platform } = service;
    const { id } = await client.submit(quenchedJob());
    const { attempt, sink: database } = await beginAttempt(platform, id);
    const sink = new WriteBehind(database, { bytes: 2 ** 20 });
    const pieces = [1, 2, 3].map(() => randomBytes(700_000));
    const save = (name: string) => sink.file(1, { name, role: 'output', content: bytesOf(...pieces) });
    await save('large');
    await sink.checkpoint({ step: 1, timings: [], content: bytesOf(...pieces) });
    await sink.drain();
    const whole = Buffer.concat(pieces);
    expect(whole.equals(await buffer(client.file(id, 'large')))).toBe(true);
    const { sha256 } = await platform.db.checkpoint.findFirstOrThrow({ where: { jobId: id } });
    expect(sha256).toBe(createHash('sha256').update(whole).digest('hex'));

    await endAttempt(platform, attempt, { outcome: 'stopped' });
    await save('late');
    await expect(sink.drain()).rejects.toThrow(/no longer owns/);
  });
});

describe('a job that only a newer version can read', () => {
  const newField = `UPDATE jobs SET spec = (spec::jsonb || '{"novelty": 1}')::json WHERE id = $1`;

  async function checkpointInNewerFormat(id: string) {
    const { attempt, sink } = await beginAttempt(service.platform, id);
    const header = { kind: 'lattice.hmc', step: 1, timings: [], version: 2 };
    await sink.stepped(1, { x: 1 });
    await sink.checkpoint({ ...header, content: encodeCheckpoint(header, { values: {}, bytes: [] }) });
    await endAttempt(service.platform, attempt, { outcome: 'stopped' });
  }

  it.each([
    [/no kind lattice.novel/, (id) => sql(`UPDATE jobs SET kind = 'lattice.novel' WHERE id = $1`, id)],
    [/novelty/, (id) => sql(newField, id)],
    [/checkpoint of step 1 has format 2/, checkpointInNewerFormat],
  ])('is handed back whole, with the reason: %s', async (reason, renew) => {
    const { id } = await service.client.submit(quenchedJob());
    await renew(id);
    const { step, checkpointStep, queuedAt } = await findJob(service.platform, id);
    expect(await attemptAt(id)).toMatchObject({
      ...{ state: 'queued', crashes: 0, error: null, step, checkpointStep, queuedAt },
      declinedBy: [READER],
      declinedBecause: expect.stringMatching(reason),
    });
    expect((await messagesOf(id)).at(-1)).toMatch(reason);
  });

  it('is not failed when its wait for another job ends', async () => {
    const { client, platform } = service;
    const first = await client.submit(quenchedJob());
    const { id } = await client.submit(quenchedJob({}, { after: [first.id] }));
    await sql(`UPDATE jobs SET kind = 'lattice.novel' WHERE id = $1`, id);
    await endAttempt(platform, (await beginAttempt(platform, first.id)).attempt, COMPLETED);
    await settleWaits(platform, 'all');
    expect(await findJob(platform, id)).toMatchObject({ state: 'queued', awaiting: true });
  });
});

it('a job whose runners keep falling silent is failed, and says so', async () => {
  const { id } = await service.client.submit(quenchedJob());
  for (let crashes = 0; crashes < CRASH_LIMIT; crashes++) {
    await beginAttempt(service.platform, id);
    await sql('UPDATE attempts SET lease_expires_at = now() WHERE job_id = $1 AND outcome IS NULL', id);
    await service.reaches(id, ({ state }) => state !== 'running');
  }
  const message = expect.stringMatching(/crashed its runner 5 times.*fell silent/);
  expect(await service.client.job(id)).toMatchObject({ state: 'failed', error: { message } });
});

it('a cancel that races completion ends in the state that its answer gave', async () => {
  const { client, platform } = service;
  async function race(delayMs: number) {
    const { id } = await client.submit(quenchedJob());
    const { attempt } = await beginAttempt(platform, id);
    const [{ status }] = await Promise.all([
      service.post(`/v1/jobs/${id}/cancel`),
      sleep(delayMs).then(() => endAttempt(platform, attempt, COMPLETED)),
    ]);
    const { state, result, requestedState } = await client.job(id);
    const endings = (await messagesOf(id)).filter((message) => / at step /.test(message));
    expect([
      { status: 200, state: 'cancelled', result: null },
      { status: 409, state: 'completed', result: COMPLETED.result },
    ]).toContainEqual({ status, state, result });
    expect([requestedState, endings]).toEqual([undefined, [expect.stringContaining(state)]]);
  }
  for (let delayMs = 0; delayMs < 10; delayMs++) await race(delayMs);
});
