import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { quenchedJob, until, workspace } from '../support/command.js';
import { relayTo } from '../support/relay.js';
import { startPostgres, startRedis } from '../support/services.js';
import { isThorough } from '../support/thorough.js';

const KEYS = {
  ERGODIC_TOKEN: 'the-secret-of-the-administrator',
  AWS_ACCESS_KEY_ID: 'AKIDFORTHISTESTONLY',
  AWS_SECRET_ACCESS_KEY: 'the/secret+key-of-this-test',
  AWS_SESSION_TOKEN: 'the-session-of-this-test',
};

/** Enough of S3 to start on. Once broken, it quotes each request's headers in its error. */
async function indiscreetBucket() {
  const objects = new Map<string, Buffer>();
  const bucket = { url: '', isBroken: false };
  const server = createServer(async (request, response) => {
    const { method, url = '', rawHeaders } = request;
    const body = await buffer(request);
    const refuse = (status, code, message = '') =>
      response.writeHead(status).end(`<Error><Code>${code}</Code><Message>${message}</Message></Error>`);
    if (bucket.isBroken)
      return refuse(403, 'AccessDenied', rawHeaders.filter((text) => /AKID|session/.test(text)).join(' '));
    if (method === 'PUT') objects.set(url, body);
    if (url.includes('?')) return response.end('<ListBucketResult></ListBucketResult>');
    if (method === 'GET' && !objects.has(url)) return refuse(404, 'NoSuchKey');
    response.end(method === 'GET' ? objects.get(url) : undefined);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  bucket.url = `s3://bucket?endpoint=http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return bucket;
}

it('no secret reaches a log or an error, even while the file store, Redis and the database fail', async () => {
  const servers = await Promise.all([startPostgres(), startRedis()]);
  onTestFinished(async () => void (await Promise.all(servers.map((server) => server.stop()))));
  const [database, redis] = await Promise.all(servers.map(({ url }) => relayTo(url)));
  const bucket = await indiscreetBucket();
  const settings = {
    ...KEYS,
    ...{ DATABASE_URL: database.url, REDIS_URL: redis.url, ERGODIC_FILES: bucket.url },
    ...{ ERGODIC_LOG_LEVEL: 'debug', ERGODIC_DEBUG: '1', ERGODIC_STORE_PATIENCE_SECONDS: '0.1' },
  };
  const { start } = workspace();
  const api = start(['serve', '--port', '0'], settings);
  const [url] = await api.reaches(() => /http:\S+/.exec(api.output.stdout));
  const commands = [api];

  const seen: string[] = [];
  async function ask(status: number, token: string, path: string, body?: object) {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(url + path, {
      headers,
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    const text = await response.text();
    expect(response.status, `${path}: ${text}`).toBe(status);
    if (path !== '/v1/tokens') seen.push(text);
    return text.startsWith('{') ? JSON.parse(text) : text;
  }

  const { token } = await ask(201, KEYS.ERGODIC_TOKEN, '/v1/tokens', { name: 'person' });
  for (const secret of [token, KEYS.ERGODIC_TOKEN]) {
    await ask(404, secret, `/v1/${secret}?token=${secret}`);
    await ask(400, secret, '/v1/jobs', { kind: secret.slice(0, 50) });
    await ask(401, `${secret}0`, '/v1/jobs');
  }
  await ask(404, KEYS.ERGODIC_TOKEN, `/v1/tokens/${token}/replace`, {});

  bucket.isBroken = true;
  expect((await ask(503, token, '/v1/files', {})).detail).toContain('AccessDenied');
  const { id } = await ask(201, token, '/v1/jobs', quenchedJob({ lattice: [2, 2, 2, 2] }));
  if (isThorough) {
    bucket.isBroken = false;
    await ask(200, token, `/v1/jobs/${id}/pause`, {});
    const runner = start(['runner', '--device', 'cpu', '--slots', '1'], settings);
    commands.push(runner);
    await runner.reaches(() => runner.output.stdout);
    bucket.isBroken = true;
    await ask(200, token, `/v1/jobs/${id}/resume`, {});
    await until(async () =>
      JSON.stringify(await ask(200, token, `/v1/jobs/${id}/logs`)).includes('AccessDenied'),
    );
  }
  await ask(200, token, `/v1/jobs/${id}`);
  await ask(200, token, '/metrics');

  redis.become('down');
  database.become('down');
  await ask(503, token, '/v1/jobs', quenchedJob());
  await ask(503, token, '/health');
  if (isThorough) {
    const latecomer = start(['serve', '--port', '0'], settings);
    commands.push(latecomer);
    expect((await latecomer.ended).status).toBe(1);
  }

  for (const { child, ended } of commands) {
    child.kill('SIGKILL');
    const { stdout, stderr } = await ended;
    seen.push(stdout, stderr);
  }
  const everything = seen.join('\n');
  expect(everything).toContain('"level":"debug"');
  expect(everything).toMatch(/"level":"warn".*AccessDenied.*\[hidden\]/);
  const passwords = servers.map((server) => new URL(server.url).password);
  for (const secret of [token, ...Object.values(KEYS), ...passwords]) {
    expect(everything.split('\n').filter((line) => line.includes(secret))).toEqual([]);
  }
});
