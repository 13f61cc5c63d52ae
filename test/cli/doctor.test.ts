import { expect, onTestFinished, test } from 'vitest';
import { workspace } from '../support/command.js';
import { startPostgres, startRedis } from '../support/services.js';

test('doctor tells what works from what does not, with a remedy and no secret', async () => {
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  onTestFinished(postgres.stop);
  onTestFinished(redis.stop);
  const wrongPassword = Object.assign(new URL(postgres.url), { password: 'hunter2' }).href;
  const { status, stdout } = await workspace().ergodic(['doctor'], {
    DATABASE_URL: wrongPassword,
    REDIS_URL: redis.url,
  });

  expect(status).toBe(0);
  for (const backend of ['cuda', 'webgpu'])
    expect(stdout).toMatch(new RegExp(`^${backend} +(ok|limited|absent) `, 'm'));
  expect(stdout).toMatch(/^cpu +(ok|limited) /m);
  expect(stdout).toMatch(/^PostgreSQL +broken +password authentication failed.*\n +→ Correct DATABASE_URL/m);
  expect(stdout).toMatch(/^Redis +ok +\d+\.\d+/m);
  expect(stdout).toMatch(/^service +absent .*\n +→ .*ergodic up/m);
  expect(stdout).not.toContain('hunter2');
  expect(stdout).not.toContain(new URL(redis.url).password);
});
