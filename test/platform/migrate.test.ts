import { randomUUID } from 'node:crypto';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { packagePath } from '../../src/platform/package-root.js';
import { Prisma } from '../../src/platform/store/generated/client.js';
import { migrate } from '../../src/platform/store/migrate.js';
import { openStore, type Store } from '../../src/platform/store/store.js';
import { scratchFolder } from '../support/scratch.js';
import { startPostgres, type TestService } from '../support/services.js';

let postgres: TestService;
let store: Store;

beforeAll(async () => {
  postgres = await startPostgres();
  store = openStore(postgres.url);
  await Promise.all([migrate(store.pool), migrate(store.pool), migrate(store.pool)]);
});

afterAll(async () => {
  await store.close();
  await postgres.stop();
});

function migrationsWith(name: string, sql: string): string {
  const folder = scratchFolder();
  cpSync(packagePath('migrations'), folder, { recursive: true });
  mkdirSync(join(folder, name), { recursive: true });
  writeFileSync(join(folder, name, 'migration.sql'), sql);
  return folder;
}

it("applies each migration once when processes start together, and records it in Prisma's table", async () => {
  const { rows } = await store.pool.query(
    "SELECT * FROM _prisma_migrations WHERE migration_name = '0001_foundation'",
  );
  expect(rows).toMatchObject([{ finished_at: expect.any(Date), applied_steps_count: 1 }]);
  expect(await store.db.installation.count()).toBe(1);
});

it('makes tables that every model of the schema can write and read, and no column besides', async () => {
  const { db } = store;
  const newBlob = {
    create: { store: 'postgres', chunks: { create: { position: 0, data: Buffer.from('x') } } },
  };
  const { id: fileId } = await db.file.create({ data: { id: 'f', bytes: 1, blob: newBlob } });
  const { id: ensembleId } = await db.ensemble.create({ data: { id: 'e', kind: 'k', key: {} } });
  const { id: tokenId } = await db.token.create({ data: { name: 'n', sha256: 's', role: 'administer' } });
  const process = { host: 'h', version: '1' };
  await db.runner.create({
    data: { ...process, id: randomUUID(), pid: 1, devices: [], leaseExpiresAt: new Date() },
  });
  await db.job.create({
    data: {
      ...{ kind: 'k', tags: ['t'], seed: 2 ** 53 - 1, priority: 0, spec: {}, version: '1', totalSteps: 1 },
      ...{ tokenId, ensembleId, memoryBytes: 2 ** 40, largestBufferBytes: 2 ** 40, requestedState: 'paused' },
      attempts: { create: { ...process, number: 1, runnerId: randomUUID(), device: {}, outcome: 'crashed' } },
      inputs: { create: { field: 'spec.start', fileId } },
      outputs: { create: { name: 'n', role: 'output', step: 1, fileId } },
      configurations: { create: { ensembleId, step: 1, fileId } },
      checkpoints: { create: { step: 1, bytes: 2 ** 40, sha256: 's', blob: newBlob } },
      series: { create: { name: 'n', measurements: { create: { step: 1, value: 0.5 } } } },
      logs: { create: { level: 'info', message: 'm' } },
    },
  });

  let fields = 0;
  for (const model of Object.values(Prisma.ModelName)) {
    await db[model[0].toLowerCase() + model.slice(1)].findFirst();
    fields += Object.keys(Prisma[`${model}ScalarFieldEnum`]).length;
  }
  const { rowCount: columns } = await store.pool.query(
    `SELECT FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
     WHERE table_schema = 'public' AND table_type = 'BASE TABLE' AND table_name <> '_prisma_migrations'`,
  );
  expect(columns).toBe(fields);
});

it('leaves nothing of a migration that fails', async () => {
  const folder = migrationsWith('9999_broken', 'CREATE TABLE half (id int); SELECT 1 / 0;');
  await expect(migrate(store.pool, folder)).rejects.toThrow('migration 9999_broken failed: division by zero');
  expect((await store.pool.query("SELECT to_regclass('half') AS found")).rows).toEqual([{ found: null }]);
});

it('refuses a database that a newer release has migrated', async () => {
  await migrate(store.pool, migrationsWith('9999_later', 'SELECT;'));
  await expect(migrate(store.pool)).rejects.toThrow(
    'has the migration 9999_later, which needs a newer Ergodic',
  );
  await store.pool.query("DELETE FROM _prisma_migrations WHERE migration_name = '9999_later'");
});

it('refuses a migration that was edited after it was applied', async () => {
  const folder = migrationsWith('0001_foundation', 'SELECT;');
  await expect(migrate(store.pool, folder)).rejects.toThrow('0001_foundation has changed');
});
