import { Redis } from 'ioredis';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { startPostgres, startRedis } from './services.js';

test('the test PostgreSQL starts empty', async () => {
  const server = await startPostgres();
  onTestFinished(server.stop);
  const client = new pg.Client(server.url);
  await client.connect();
  const { rows } = await client.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
  await client.end();
  expect(rows).toEqual([]);
});

test('the test Redis starts empty', async () => {
  const server = await startRedis();
  onTestFinished(server.stop);
  const client = new Redis(server.url);
  expect(await client.dbsize()).toBe(0);
  await client.quit();
});
