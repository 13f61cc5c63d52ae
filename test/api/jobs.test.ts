import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../src/io/input-error.js';
import { parseJob } from '../../src/kinds/job.js';
import { joinEnsembles } from '../../src/platform/ensembles/membership.js';
import { submitJob } from '../../src/platform/jobs/submit.js';
import { VERSION } from '../../src/version.js';
import { measuring, quenchedJob, until } from '../support/command.js';
import { useService } from '../support/service.js';

const service = useService();
const submit = (document) => service.post('/v1/jobs').send(document);
const storedJobs = () => service.platform.db.job.count();

async function problem(request, status: number) {
  const { body } = await request.expect(status).expect('content-type', /^application\/problem\+json/);
  expect(body).toMatchObject({ status, title: expect.any(String), detail: expect.any(String) });
  return body;
}

describe('POST /v1/jobs', () => {
  it('stores the job with its defaults, a seed and the version', async () => {
    const document = quenchedJob(
      { gauge: { beta: 5.699999999999999 } },
      { seed: undefined, name: "é'; --\\" },
    );
    const { body, headers } = await submit(document).expect(201);
    expect(body).toMatchObject({
      state: 'queued',
      name: document.name,
      attempts: 0,
      result: null,
      error: null,
    });
    expect(body).toMatchObject({ progress: { step: 0, total: 8 }, provenance: { version: VERSION } });
    expect(body.spec).toEqual(parseJob(document).spec);
    expect(Number.isSafeInteger(body.seed)).toBe(true);
    expect((await service.get(headers.location).expect(200)).body).toEqual(body);
  });

  it('keeps every digit of the largest seed', async () => {
    const { body } = await submit(quenchedJob({}, { seed: Number.MAX_SAFE_INTEGER })).expect(201);
    expect(body.seed).toBe(Number.MAX_SAFE_INTEGER);
  });

  it('reads JSON that curl calls a form, or that an editor saved with a byte-order mark', async () => {
    await service
      .post('/v1/jobs')
      .type('form')
      .send(`\uFEFF${JSON.stringify(quenchedJob())}\r\n`)
      .expect(201);
  });

  it('puts chains in one ensemble exactly when their physics is equal', async () => {
    const ensembleOf = async (...args) => (await service.client.submit(quenchedJob(...args))).ensembleId;
    const first = await ensembleOf();
    expect(first).toMatch(/^[0-9a-f]{64}$/);
    expect(await ensembleOf({ trajectories: 99, start: 'cold' }, { seed: 8 })).toBe(first);
    expect(await ensembleOf({ gauge: { beta: 5.8 } })).not.toBe(first);
  });

  it.each([
    ['spec.lattice.3', quenchedJob({ lattice: [4, 4, 4, 5] })],
    ['spec.gauge.beta', quenchedJob({ gauge: { beta: null } })],
    ['spec.gauge.beta', quenchedJob({ gauge: { beta: '5.7' } })],
    ['spec.trajectorys', quenchedJob({ trajectorys: 3 })],
    ['kind', { kind: 'lattice.hcm', spec: {} }],
    ['name', quenchedJob({}, { name: 'a\0b' })],
  ])('refuses a bad %s in the words of the command line', async (field, document) => {
    const before = await storedJobs();
    const { detail, errors } = await problem(submit(document), 400);
    expect(errors.map((error) => error.field)).toEqual([field]);
    expect(() => parseJob(document)).toThrow(new InputError(errors));
    expect(detail).toContain(field);
    expect(await storedJobs()).toBe(before);
  });

  it.each([
    ['{"kind": ', 400, /not valid JSON/],
    ['', 400, /must be an object/],
    ['[]', 400, /must be an object/],
    ['['.repeat(1e5) + ']'.repeat(1e5), 400, /nested/],
    [' '.repeat(2 ** 20 + 1), 413, /exceeds 1 MiB/],
  ])('refuses body %#, which is no job', async (text, status, cause) => {
    expect((await problem(service.post('/v1/jobs').type('json').send(text), status)).detail).toMatch(cause);
  });

  it('does not run a job that asks for a dry run, which only campaigns have', async () => {
    const before = await storedJobs();
    const { detail } = await problem(service.post('/v1/jobs?dryRun=true').send(quenchedJob()), 400);
    expect(detail).toContain('dryRun');
    expect(await storedJobs()).toBe(before);
  });

  it('refuses a path, an unknown file and a file that is no configuration', async () => {
    const { body: prose } = await service.post('/v1/files').send('not a gauge field').expect(201);
    const causes = {
      'config.ildg': /not the id of a stored file/,
      ['0'.repeat(64)]: /no stored file/,
      [prose.id]: /./,
    };
    for (const [file, cause] of Object.entries(causes)) {
      const { errors } = await problem(submit(measuring(file)), 400);
      expect(errors).toEqual([
        { field: expect.stringMatching(/^spec.configuration/), message: expect.stringMatching(cause) },
      ]);
    }
  });
});

describe('submissions that come together', () => {
  it('share commits, and each get their own job', async () => {
    const names = Array.from({ length: 150 }, (_, index) => `together ${index}`);
    const documents = names.map((name, index) =>
      quenchedJob({ gauge: { beta: 4 + (index % 7) / 10 } }, { name }),
    );
    const ids = await Promise.all(
      documents.map((document) => submitJob(service.platform, { document, tokenId: 1 })),
    );
    const jobs = await Promise.all(ids.map((id) => service.client.job(id)));
    expect(jobs.map(({ name }) => name)).toEqual(names);
    expect(new Set(jobs.map(({ ensembleId }) => ensembleId)).size).toBe(7);
    const { rows } = await service.platform.pool.query(
      'SELECT DISTINCT xmin::text FROM jobs WHERE id = ANY($1)',
      [ids],
    );
    expect(rows.length).toBeLessThan(5);
  });

  it('do not fail with one that the database refuses', async () => {
    const before = await storedJobs();
    const outcomes = await Promise.allSettled(
      [1, 999_999, 1].map((tokenId) => submitJob(service.platform, { document: quenchedJob(), tokenId })),
    );
    expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
    expect(await storedJobs()).toBe(before + 2);
  });

  it('do not wait for one that waits for a lock', async () => {
    const document = quenchedJob({ gauge: { beta: 3.21 } });
    let held;
    await service.platform.db.$transaction(async (tx) => {
      await joinEnsembles(tx, [parseJob(document)]);
      held = service.client.submit(document);
      const waiting = "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'";
      await until(async () => (await service.platform.pool.query(waiting)).rowCount);
      await submit(quenchedJob()).expect(201);
    });
    expect((await held).state).toBe('queued');
  });
});

describe('Idempotency-Key', () => {
  const unseeded = quenchedJob({}, { seed: undefined });
  const keyed = (key: string, document) => submit(document).set('Idempotency-Key', key);

  it('gives one job to requests that come at once, though each would draw its own seed', async () => {
    const before = await storedJobs();
    const reordered = { spec: unseeded.spec, kind: unseeded.kind };
    const answers = await Promise.all(
      [unseeded, reordered, unseeded].map((body) => keyed('a', body).expect(201)),
    );
    expect(new Set(answers.map(({ body }) => `${body.id} ${body.seed}`)).size).toBe(1);
    expect(await storedJobs()).toBe(before + 1);
  });

  it('refuses another body, and a key that is too long', async () => {
    const { body: job } = await keyed('b', unseeded).expect(201);
    expect((await problem(keyed('b', { ...unseeded, seed: job.seed }), 422)).detail).toContain(job.id);
    const ensembles = await service.platform.db.ensemble.count();
    await problem(keyed('b', quenchedJob({ gauge: { beta: 1.23 } })), 422);
    expect(await service.platform.db.ensemble.count()).toBe(ensembles);
    expect((await problem(keyed('k'.repeat(256), unseeded), 400)).detail).toContain('Idempotency-Key');
  });
});

describe('GET /v1/jobs', () => {
  it('filters, and pages newest first without being shifted by new jobs', async () => {
    const tag = "50% o'clock, {x}";
    const add = async () => (await service.client.submit(quenchedJob({}, { tags: ['other', tag] }))).id;
    const ids = [await add(), await add(), await add(), await add()];
    await service.client.cancel(ids[1]);

    const page = async (query) =>
      (
        await service
          .get('/v1/jobs')
          .query({ tag, ...query })
          .expect(200)
      ).body;
    const first = await page({ limit: 2 });
    await add();
    const second = await page({ limit: 2, cursor: first.next });
    expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(ids.toReversed());
    expect(second.next).toBeNull();
    expect((await page({ state: 'cancelled', kind: 'lattice.hmc' })).items).toMatchObject([{ id: ids[1] }]);
    expect(await page({ kind: 'lattice.measure' })).toEqual({ items: [], next: null });
  });

  it.each([
    'limit=0',
    'limit=1.5',
    'limit=',
    'state=done',
    'state=queued&state=paused',
    'kind=x',
    'tag=%00',
    'cursor=abc',
    'stat=queued',
  ])('refuses ?%s', async (query) => {
    const { errors } = await problem(service.get(`/v1/jobs?${query}`), 400);
    expect(errors).toMatchObject([{ field: query.split('=')[0] }]);
  });
});

describe('one job', () => {
  it.each([randomUUID(), '123', '%00'])('is 404 on every route for the id %s', async (id) => {
    for (const path of [
      '',
      '/observables',
      '/observables/x',
      '/timings',
      '/files',
      '/files/x',
      '/logs',
      '/events',
    ]) {
      expect((await problem(service.get(`/v1/jobs/${id}${path}`), 404)).errors[0].field).toBe('id');
    }
    for (const verb of ['cancel', 'pause', 'resume', 'retry'])
      await problem(service.post(`/v1/jobs/${id}/${verb}`), 404);
  });

  it('changes state on request, and answers 409 in the wrong one', async () => {
    const { id } = await service.client.submit(quenchedJob());
    const ask = (verb: string) => service.post(`/v1/jobs/${id}/${verb}`).send({ trajectories: 1 });
    const walk = [
      { refused: ['resume', 'retry'], verb: 'pause', state: 'paused' },
      { refused: ['pause', 'retry'], verb: 'resume', state: 'queued' },
      { refused: [], verb: 'cancel', state: 'cancelled' },
      { refused: ['cancel', 'pause', 'resume', 'extend'], verb: 'retry', state: 'queued' },
    ];
    let before = 'queued';
    for (const { refused, verb, state } of walk) {
      for (const wrong of refused) expect((await problem(ask(wrong), 409)).detail).toContain(`is ${before}`);
      expect((await ask(verb).expect(200)).body.state).toBe(state);
      before = state;
    }

    const { body: firstLines } = await service.get(`/v1/jobs/${id}/logs?limit=3`);
    const { body: rest } = await service.get(`/v1/jobs/${id}/logs?cursor=${firstLines.next}`);
    expect(rest).toMatchObject({ items: [{ level: 'info', message: 'retried on request' }], next: null });
  });

  it('stays paused where a new number of ranks would be lost', async () => {
    const campaign = await service.client.campaigns.submit({ job: quenchedJob() });
    await service.client.campaigns.pause(campaign.id);
    const [{ id }] = await service.client.jobs({ campaign: campaign.id });
    for (const [path, field] of [
      [`jobs/${id}`, 'rank'],
      [`campaigns/${campaign.id}`, 'ranks'],
    ]) {
      const { errors } = await problem(service.post(`/v1/${path}/resume`).send({ [field]: 2 }), 400);
      expect(errors).toMatchObject([{ field }]);
    }
    expect((await service.client.job(id)).state).toBe('paused');
    expect(await service.client.resume(id, { ranks: 2 })).toMatchObject({ state: 'queued', ranks: 2 });
  });

  it('is extended while it waits, without leaving its state', async () => {
    const { client } = service;
    const { id } = await client.submit(quenchedJob());
    expect(await client.extend(id, 1)).toMatchObject({ state: 'queued', progress: { total: 9 } });
    await client.pause(id);
    expect(await client.extend(id, 2)).toMatchObject({ state: 'paused', spec: { trajectories: 9 } });
  });

  it.each([
    {},
    { trajectories: 0 },
    { trajectories: null },
    { trajectories: '5' },
    { trajectories: 2 ** 40 },
  ])('refuses to be extended by %j', async (body) => {
    const { id } = await service.client.submit(quenchedJob());
    await service.platform.db.job.update({ where: { id }, data: { state: 'completed' } });
    const { errors } = await problem(service.post(`/v1/jobs/${id}/extend`).send(body), 400);
    expect(errors).toMatchObject([{ field: 'trajectories' }]);
  });
});
