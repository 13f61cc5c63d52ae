import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { ruleFor } from '../../api/access/rules.js';
import { startApi } from '../../api/server.js';
import { ErgodicClient } from '../../src/client/client.js';
import { packagePath } from '../../src/platform/package-root.js';
import { installAdminToken, revokeToken } from '../../src/platform/tokens.js';
import { quenchedJob, until, workspace } from '../support/command.js';
import { TOKEN, useService } from '../support/service.js';

const service = useService();
const clientWith = (token: string) => new ErgodicClient({ url: service.api.url, token });
const statusOf = (call: Promise<unknown>) =>
  call.then(
    () => 200,
    (error) => error.status,
  );
const sweep = { job: quenchedJob({}, { seed: undefined }), sweep: { 'gauge.beta': [5.6, 5.7] } };

describe('every route under /v1', () => {
  /** The least of these that each route admits, written out apart from the rules. A GET that is not here is for all. */
  const PEOPLE = ['reader', 'other', 'owner', 'administrator'];
  const LEAST = {
    reader: 'analyse showCurrentToken',
    other:
      'submitJob submitCampaign uploadFile forkJob forkConfiguration importEnsemble importConfigurations',
    owner: `cancelJob pauseJob resumeJob retryJob extendJob deleteJob
      cancelCampaign pauseCampaign resumeCampaign retryCampaign extendCampaign addToCampaign deleteCampaign`,
    administrator: 'listTokens createToken revokeToken replaceToken',
  };
  const { paths } = parse(readFileSync(packagePath('openapi.yaml'), 'utf8'));
  const operations = Object.entries(paths)
    .filter(([path]) => path.startsWith('/v1'))
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, { operationId }]) => ({ path, method, operationId })),
    );
  const people = {};
  beforeAll(async () => {
    const roles = ['read', 'submit', 'submit', 'administer'] as const;
    for (const [index, name] of PEOPLE.entries()) people[name] = await service.person(name, roles[index]);
  });

  it('needs a token', async () => {
    expect(operations.length).toBeGreaterThan(40);
    for (const { path, method } of operations) {
      const request = () => service.anonymous()[method](path.replace(/\{\w+\}/g, 'x'));
      await request().expect(401).expect('www-authenticate', 'Bearer');
      await request()
        .auth('wrong', { type: 'bearer' })
        .expect(401)
        .expect('content-type', /problem\+json/);
    }
  });

  it('admits exactly those whom it should', async () => {
    const { client } = people.owner;
    for (const { path, method, operationId } of operations) {
      const listed = PEOPLE.findIndex((name) => LEAST[name].split(/\s+/).includes(operationId));
      if (method !== 'get') expect(listed, `${operationId} is not in this test's table`).not.toBe(-1);
      let id = 'x';
      if (method !== 'get' && path.startsWith('/v1/jobs/')) id = (await client.submit(quenchedJob())).id;
      if (method !== 'get' && path.startsWith('/v1/campaigns/'))
        id = (await client.campaigns.submit(sweep)).id;

      for (const [rank, name] of PEOPLE.entries()) {
        const request = service.anonymous()[method](path.replace('{id}', id).replace(/\{\w+\}/g, 'x'));
        const { status } = await request.auth(people[name].token, { type: 'bearer' });
        const allowed = rank < listed ? [403] : [200, 201, 204, 400, 404, 409];
        expect(allowed, `${operationId} for the ${name}`).toContain(status);
      }
    }
  });

  it('is closed by default', () => {
    expect(ruleFor('PUT', '/v1/jobs/:id/priority')).toEqual({ role: 'submit', owns: 'job' });
    expect(ruleFor('PATCH', '/v1/campaigns/:id')).toEqual({ role: 'submit', owns: 'campaign' });
    expect(ruleFor('POST', '/v1/jobs/cancel')).toEqual({ role: 'administer' });
    expect(ruleFor('DELETE', '/v1/files/:id')).toEqual({ role: 'administer' });
    expect(ruleFor('HEAD', '/v1/tokens')).toEqual({ role: 'administer' });
  });
});

describe('an owner', () => {
  it('is shown, can be listed by, and is named in a refusal that changes nothing', async () => {
    const [first, second] = [await service.person('first'), await service.person('second')];
    const job = await first.client.submit(quenchedJob());
    const campaign = await second.client.campaigns.submit(sweep);
    expect([job.owner, campaign.owner]).toEqual(['first', 'second']);
    await service.client.campaigns.add(campaign.id, { sweep: { 'gauge.beta': [5.8] } });

    expect(await second.client.jobs({ owner: 'first' })).toEqual([job]);
    expect(await first.client.jobs({ owner: 'nobody' })).toEqual([]);
    expect(await first.client.campaigns.list({ owner: 'first' })).toEqual([]);
    expect(await first.client.campaigns.list({ owner: 'second' })).toMatchObject([{ id: campaign.id }]);
    const members = await first.client.jobs({ owner: 'second' });
    expect(members).toHaveLength(3);

    await expect(second.client.cancel(job.id)).rejects.toThrow('the job belongs to first');
    expect(await statusOf(second.client.cancel(job.id.toUpperCase()))).toBe(403);
    expect(await statusOf(first.client.cancel(members[0].id))).toBe(403);
    expect(await second.client.job(job.id)).toEqual(job);
  });
});

describe('a token', () => {
  it('is stored hashed, and its secret is shown once', async () => {
    const { body, headers } = await service.post('/v1/tokens').send({ name: 'once' }).expect(201);
    expect([body.role, headers['cache-control']]).toEqual(['submit', 'no-store']);
    const { token, ...shown } = body;
    expect(await clientWith(token).tokens.current()).toEqual(shown);
    expect(await service.client.tokens.list()).toContainEqual(shown);
    const stored = JSON.stringify(await service.platform.db.token.findMany());
    for (const secret of [TOKEN, token.slice(-20)]) expect(stored).not.toContain(secret);
    expect(await statusOf(service.client.tokens.create({ name: 'once' }))).toBe(409);
  });

  it.each(['', '12', 'a b', 'current', 'ERGODIC_TOKEN', 'x'.repeat(41)])(
    'is not named "%s"',
    async (name) => {
      await expect(service.client.tokens.create({ name })).rejects.toMatchObject({
        problems: [{ field: 'name' }],
      });
    },
  );

  it.each([
    ['through the API', (name) => service.client.tokens.revoke(name)],
    ['by another process', (name) => revokeToken(service.platform, name)],
  ])("that is revoked %s loses its streams and uploads, and nobody else's go", async (how, revoke) => {
    const { name, client } = await service.person(how.replaceAll(' ', '-'));
    const { id } = await client.submit(quenchedJob());
    const [own, others] = [client.events(id), service.client.events(id)];
    await Promise.all([own.next(), others.next()]);
    async function* endless() {
      yield Buffer.from('a beginning');
      await new Promise(() => undefined);
    }
    const blobs = await service.platform.db.blob.count();
    const upload = client.upload(endless()).catch((error) => error);
    await until(async () => (await service.platform.db.blob.count()) > blobs);

    await revoke(name);
    expect(await statusOf(client.job(id))).toBe(401);
    expect((await upload).message).toMatch(/cannot reach/);
    const lastEvents = [];
    await expect(async () => {
      for await (const event of own) lastEvents.push(event);
    }).rejects.toMatchObject({ status: 401 });

    expect((await service.client.job(id)).state).toBe('queued');
    await service.client.cancel(id);
    let last;
    for await (last of others);
    expect(last.data.state).toBe('cancelled');
  });

  it('keeps its jobs and idempotency keys when it is replaced, also after a revocation', async () => {
    const old = await service.person('forgetful');
    const { id } = await old.client.submit(quenchedJob(), { idempotencyKey: 'k' });
    await service.client.tokens.revoke(`${old.id}`);
    const renewed = clientWith((await service.client.tokens.replace('forgetful')).token);
    expect(await statusOf(old.client.job(id))).toBe(401);
    expect((await renewed.submit(quenchedJob(), { idempotencyKey: 'k' })).id).toBe(id);
    expect((await renewed.pause(id)).state).toBe('paused');

    const demoted = clientWith((await service.client.tokens.replace('forgetful', { role: 'read' })).token);
    expect([await statusOf(renewed.job(id)), await statusOf(demoted.resume(id))]).toEqual([401, 403]);
  });

  it('is made, listed and revoked on the command line', async () => {
    const { ergodic } = workspace();
    const settings = { ERGODIC_URL: service.api.url, ERGODIC_TOKEN: TOKEN };
    const secret = (await ergodic(['token', 'create', 'script', '--role', 'read'], settings)).stdout.trim();
    const refused = await ergodic(['token', 'list'], { ...settings, ERGODIC_TOKEN: secret });
    expect([refused.status, refused.stderr]).toEqual([
      2,
      expect.stringContaining('needs the role administer'),
    ]);
    await ergodic(['token', 'revoke', 'script'], settings);
    expect((await ergodic(['token', 'list'], settings)).stdout).toMatch(/^script +read +\S+ \S+ +\d{4}-/m);
  });
});

describe('administrators', () => {
  it('find a way back in with the database alone', async () => {
    const args = ['token', 'create', 'rescue', '--role', 'administer', '--database', '--json'];
    const { json } = await workspace().ergodic(args, { DATABASE_URL: service.connections.databaseUrl });
    expect(await clientWith(json().token).tokens.current()).toMatchObject({ role: 'administer' });
  });

  it('keep ERGODIC_TOKEN over a restart, and replace it with a new setting', async () => {
    await (await startApi({ ...service.connections, port: 0 })).close();
    expect(await statusOf(service.client.kinds())).toBe(200);
    expect(await statusOf(service.client.tokens.replace('ERGODIC_TOKEN'))).toBe(409);
    await installAdminToken(service.platform, 'another');
    expect(await statusOf(service.client.kinds())).toBe(401);
    await installAdminToken(service.platform, TOKEN);

    const { token } = await service.person('starter');
    await expect(installAdminToken(service.platform, token)).rejects.toThrow(
      "starter, which is no administrator's",
    );
  });

  it('cannot all be revoked, and a revoked ERGODIC_TOKEN does not come back with a restart', async () => {
    await service.person('deputy', 'administer');
    await service.client.tokens.revoke('ERGODIC_TOKEN');
    await installAdminToken(service.platform, TOKEN);
    expect(await statusOf(service.client.kinds())).toBe(401);

    const where = { role: 'administer', revokedAt: null };
    const rest = await service.platform.db.token.findMany({ where });
    const outcomes = await Promise.allSettled(rest.map(({ name }) => revokeToken(service.platform, name)));
    expect(outcomes.filter(({ status }) => status === 'rejected')).toHaveLength(1);
    expect(await service.platform.db.token.count({ where })).toBe(1);
  });
});
