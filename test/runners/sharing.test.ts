/** Jobs that wait for each other, make way for each other, and are deleted. */
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Runner, startRunner } from '../../runners/runner.js';
import { memorySource } from '../../src/io/byte-source.js';
import { claimJob } from '../../src/platform/jobs/attempts.js';
import { endAttempt } from '../../src/platform/jobs/endings.js';
import { insertJobs } from '../../src/platform/jobs/insert.js';
import { prepareJob } from '../../src/platform/jobs/prepare.js';
import { takeNext } from '../../src/platform/jobs/scheduling.js';
import { submitJob } from '../../src/platform/jobs/submit.js';
import { beginAttempt } from '../support/attempts.js';
import { measuring, quenchedJob, until } from '../support/command.js';
import { LONG_LEASE_SECONDS, SMALL_DEVICE, useService } from '../support/service.js';
import { SLOW } from '../support/slow.js';

const service = useService();
const COMPLETED = { outcome: 'completed', result: {}, spareSteps: 100, timings: [] } as const;

const submit = async (document) => (await service.client.submit(document)).id;
const stateOf = async (id: string) => (await service.client.job(id)).state;
const fileStatus = async (id: string) => (await service.get(`/v1/files/${id}`)).status;
const refusalOf = async (document) => (await service.post('/v1/jobs').send(document).expect(400)).body.detail;

let otherToken: number;
beforeAll(async () => {
  const data = { name: 'another user', sha256: 'none', role: 'administer' };
  otherToken = (await service.platform.db.token.create({ data })).id;
});
const submitAsOther = (document) => submitJob(service.platform, { document, tokenId: otherToken });

async function cancelAll() {
  await service.platform.db.job.updateMany({
    where: { state: { in: ['queued', 'running', 'failed'] } },
    data: { state: 'cancelled' },
  });
}

/** A job that has completed with one checkpoint, and one file of this content. */
async function jobThatSaved(text: string) {
  const id = await submit(quenchedJob());
  const { attempt, save, checkpoint } = await beginAttempt(service.platform, id);
  await save(1, text);
  await checkpoint(1);
  await endAttempt(service.platform, attempt, COMPLETED);
  return { id, fileId: (await service.client.files(id))[0].id };
}

describe('with no runner', () => {
  afterAll(cancelAll);

  it("does not keep a token's one job behind the many of another", async () => {
    const first = [await submit(quenchedJob()), await submit(quenchedJob()), await submit(quenchedJob())];
    const second = await submitAsOther(quenchedJob());
    const low = await submitAsOther(quenchedJob({}, { priority: -1 }));
    const claimed = [];
    for (const id of [...first, second, low]) {
      const claimant = { runnerId: randomUUID(), device: SMALL_DEVICE };
      const taker = { accepts: () => true, take: (job) => claimJob(service.platform, job, claimant) };
      const attempt = await takeNext(service.platform, { id, dispatch: 1, priority: 0 }, claimant, taker);
      claimed.push(attempt!.jobId);
      await endAttempt(service.platform, attempt!, COMPLETED);
    }
    expect(claimed).toEqual([first[0], second, first[1], first[2], low]);
  });

  it('refuses a wait for what cannot come, and names the field', async () => {
    const [nobody, { id }] = [randomUUID(), await jobThatSaved('no configuration')];
    expect(await refusalOf(quenchedJob({}, { after: [id, nobody] }))).toBe(
      `after.1: there is no job ${nobody}`,
    );
    expect(await refusalOf(measuring('job:17/x'))).toMatch(
      /^spec.configuration.file: .* like job:JOB_ID\/NAME/,
    );
    expect(await refusalOf(measuring(`job:${id}/configuration_1`))).toMatch(
      /no file .*wrote configuration-1$/,
    );
    expect(await refusalOf(measuring(`job:${id}/conf*`))).toMatch(/^spec.configuration/);
  });

  it('fails a line of jobs with the first, and queues them again when that is retried', async () => {
    const { client } = service;
    const first = await submit(quenchedJob());
    const second = await submit(measuring(`job:${first}/configuration-*`));
    const third = await submit(quenchedJob({}, { after: [second] }));
    expect(await client.job(second)).toMatchObject({
      after: [first],
      waiting: `it waits for job ${first}, which is queued`,
    });

    await client.cancel(first);
    const message = expect.stringContaining(`job ${first}, which this job waits for, was cancelled`);
    expect(await client.job(second)).toMatchObject({ state: 'failed', error: { message, after: first } });
    await until(async () => (await client.job(third)).error?.after === second);

    await client.retry(first);
    await until(async () => (await stateOf(third)) === 'queued');
    await endAttempt(service.platform, (await beginAttempt(service.platform, first)).attempt, COMPLETED);
    const { error } = await service.reaches(second, ({ state }) => state === 'failed');
    expect(error).toEqual({ badInput: true, message: expect.stringMatching(/has no file .* it wrote none/) });
  });

  it('ends the wait of a job that was stored just as the other completed', async () => {
    const { platform } = service;
    const first = await submit(quenchedJob());
    const prepared = await prepareJob(platform, quenchedJob({}, { after: [first] }));
    await endAttempt(platform, (await beginAttempt(platform, first)).attempt, COMPLETED);
    const [{ id, awaiting }] = await insertJobs(platform.db, [{ prepared, tokenId: otherToken }]);
    expect(awaiting).toBe(true);
    await service.reaches(id, ({ chainId }) => chainId !== undefined);
  });

  it('deletes a job with its checkpoint, and a file with the last job that has it', async () => {
    const { db } = service.platform;
    const blobs = await db.blob.count();
    const [one, twin] = [await jobThatSaved('the same'), await jobThatSaved('the same')];
    await service.delete(`/v1/jobs/${one.id}`).expect(204);
    await service.get(`/v1/jobs/${one.id}`).expect(404);
    await service.delete(`/v1/jobs/${one.id}`).expect(404);
    expect(await fileStatus(one.fileId)).toBe(200);
    await service.delete(`/v1/jobs/${twin.id}`).expect(204);
    expect(await fileStatus(one.fileId)).toBe(404);
    expect(await db.blob.count()).toBe(blobs);
  });

  it('keeps a file that was uploaded too, until its day is over', async () => {
    const { id, fileId } = await jobThatSaved('also uploaded');
    await service.client.upload(memorySource('upload', Buffer.from('also uploaded')));
    await service.delete(`/v1/jobs/${id}`).expect(204);
    expect(await fileStatus(fileId)).toBe(200);
    await service.platform.db.$executeRaw`
      UPDATE files SET kept_until = kept_until - interval '25 hours', review_at = review_at - interval '25 hours'`;
    await until(async () => (await fileStatus(fileId)) === 404);
  });

  it('deletes no job that runs or is waited for', async () => {
    const first = await submit(quenchedJob());
    const second = await submit(quenchedJob({}, { after: [first] }));
    const refusal = async () => (await service.delete(`/v1/jobs/${first}`).expect(409)).body.detail;
    expect(await refusal()).toContain(`job ${second} waits for job ${first}`);
    await beginAttempt(service.platform, first);
    expect(await refusal()).toContain('is running');
  });

  it('finds jobs by name and ensemble, and keeps a large result out of the list', async () => {
    const id = await submit(quenchedJob({ gauge: { beta: 4.25 } }, { name: "100% 'mine'" }));
    const result = { sizes: Array(10_000).fill(1) };
    const { attempt } = await beginAttempt(service.platform, id);
    await endAttempt(service.platform, attempt, { ...COMPLETED, result });
    const job = await service.client.job(id);
    expect(job.result).toEqual(result);
    for (const filter of [{ name: job.name }, { ensemble: job.ensembleId }]) {
      const { body } = await service.get('/v1/jobs').query(filter);
      expect(body.items).toEqual([{ ...job, result: null, omitted: ['result'] }]);
    }
  });
});

describe('with one runner', SLOW, () => {
  let runner: Runner;
  beforeAll(async () => {
    const settings = { leaseSeconds: LONG_LEASE_SECONDS, timeSliceSeconds: 0.1 };
    runner = await startRunner({ ...service.connections, ...settings, device: 'cpu' });
  });
  afterAll(() => runner.close());

  it("runs a job, and a campaign, on another's last file, which outlasts that job", async () => {
    const { client } = service;
    const first = await submit(quenchedJob({ saveEvery: 3 }, { priority: -1 }));
    const start = { file: `job:${first}/configuration-*` };
    const second = await submit(quenchedJob({ start }));
    const campaign = { job: measuring(start.file), replicas: 2, concurrency: 1 };
    const { body } = await service.post('/v1/campaigns').send(campaign).expect(201);
    const job = await service.completion(second);
    const { id: sha256 } = (await client.files(first)).at(-1)!;
    expect(job.provenance.inputs).toEqual([{ field: 'spec.start', sha256, source: start.file }]);
    expect(job.device!.limits!.bytesPerSecond).toBeGreaterThan(0);

    const direct = await client.submit(quenchedJob({ start: { file: sha256 } }));
    expect(job).toMatchObject({ chainId: direct.chainId, spec: direct.spec });
    await until(async () => (await service.get(`/v1/campaigns/${body.id}`)).body.state === 'completed');
    const { items } = (await service.get(`/v1/jobs?campaign=${body.id}`)).body;
    expect(items.map((member) => member.campaign.replica)).toEqual([1, 0]);
    expect(items[0].result.plaquette).toBeCloseTo(
      (await client.observable(first, 'plaquette')).values.at(-1)!,
      12,
    );

    await service.delete(`/v1/jobs/${items[0].id}`).expect(409);
    await service.delete(`/v1/jobs/${first}`).expect(204);
    expect(await fileStatus(sha256)).toBe(200);
  });

  it('yields to a higher priority and to another token, and gives the same chain', async () => {
    const { client, platform } = service;
    const id = await submit(quenchedJob({ trajectories: 1_000_000 }));
    await service.reaches(id, ({ progress }) => progress.step > 0);
    const own = await submit(quenchedJob());
    await service.completion(await submit(quenchedJob({}, { priority: 1 })));
    await service.reaches(id, ({ attempts }) => attempts === 2);
    // A job of one step cannot yield in its turn, however slow the machine is.
    await service.completion(await submitAsOther(quenchedJob({ thermalization: 0, trajectories: 1 })));
    await service.reaches(id, (job) => job.attempts === 3 && job.progress.step > job.resumedFromStep);
    expect(await stateOf(own)).toBe('queued');

    await client.cancel(id);
    const { provenance, resumedFromStep } = await service.reaches(id, ({ state }) => state === 'cancelled');
    expect(provenance.attempts.map(({ outcome }) => outcome)).toEqual(['yielded', 'yielded', 'stopped']);
    expect(await platform.db.job.findUnique({ where: { id } })).toMatchObject({ crashes: 0 });
    const undisturbed = await submit(quenchedJob({ trajectories: resumedFromStep - 1 }));
    await service.completion(undisturbed);
    const { values } = await client.observable(undisturbed, 'deltaH');
    expect((await client.observable(id, 'deltaH')).values.slice(0, resumedFromStep + 1)).toEqual(values);
  });

  it('serves a series from a step on, as a table, and in a formula', async () => {
    const { id } = await service.completion(await submit(quenchedJob()));
    const get = (rest: string) => service.get(`/v1/jobs/${id}/observables/${rest}`);
    const { body: whole } = await get('plaquette');
    expect(whole.thermalization).toEqual({ steps: 2, detected: false });
    const [seventh, eighth] = whole.values.slice(6);
    expect((await get('plaquette?after=6')).body).toEqual({
      ...whole,
      steps: [7, 8],
      values: [seventh, eighth],
    });
    const { text } = await get('plaquette?after=6&format=csv');
    expect(text.trim().split(/\s+/)).toEqual(['step,value', `7,${seventh}`, `8,${eighth}`]);
    expect((await get('volume*plaquette')).body.mean).toBeCloseTo(256 * whole.mean, 9);
    expect((await get('binder(plaquete)').expect(400)).body.detail).toContain('plaquette');
  });
});
