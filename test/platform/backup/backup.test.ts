import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { objectPath, openSnapshot, snapshotNames, tablePath } from '../../../src/platform/backup/archive.js';
import { backUp } from '../../../src/platform/backup/back-up.js';
import { checkSnapshot } from '../../../src/platform/backup/check.js';
import { restore } from '../../../src/platform/backup/restore.js';
import { collect } from '../../../src/platform/blobs/housekeeping.js';
import { verifyStore } from '../../../src/platform/blobs/verify.js';
import { deleteJobs } from '../../../src/platform/jobs/deletion.js';
import { packagePath } from '../../../src/platform/package-root.js';
import { migrate } from '../../../src/platform/store/migrate.js';
import type { Store } from '../../../src/platform/store/store.js';
import { scratchFolder } from '../../support/scratch.js';
import {
  addJob,
  blobsIn,
  hashOfFile,
  makeUnreadable,
  MIB,
  noise,
  opened,
  openedAsApi,
  pathOfFile,
  put,
  useDatabases,
} from '../blobs/support.js';

const databases = useDatabases();
const AWKWARD = 'a\ttab, a \\ and \\N, "quotes",\r\n\\.\nand ünïcödé 🙂';

async function installation() {
  const [url, folder] = [await databases.migrated(), scratchFolder()];
  const inDatabase = await put(opened(url), noise(MIB + 1));
  const store = await openedAsApi(url, { ERGODIC_FILES: folder });
  const file = await put(store, noise(99));
  const outputs = { create: { name: 'n', role: 'output', step: 1, fileId: file } };
  const job = await addJob(
    store,
    { name: AWKWARD, tags: [AWKWARD], spec: { z: AWKWARD, a: 1 }, outputs },
    [1, 2],
  );
  return { store, folder, file, inDatabase, job, archive: join(scratchFolder(), 'backups') };
}

async function restored(archive: string, options = {}, environment = {}) {
  const store = opened(await databases.empty(), environment);
  return { store, report: await restore(store, await openSnapshot(archive), options) };
}

/** All that must come back the same: rows, but for where their bytes lie, and the rules over them. */
async function essenceOf({ pool }: Store) {
  const { rows: tables } = await pool.query(
    "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^(blob|file_stores|_prisma|installation)'",
  );
  const queries = [
    ...tables.map(({ tablename }) => `SELECT (to_jsonb(own) - 'blob_id')::text FROM ${tablename} AS own`),
    'SELECT spec::text FROM jobs',
    "SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace",
    'SELECT tgname || tgenabled::text FROM pg_trigger WHERE NOT tgisinternal',
    'SELECT sequencename || last_value FROM pg_sequences',
  ];
  const hashes = queries.map(async (query) => {
    const { rows } = await pool.query(
      `SELECT md5(string_agg(line, '' ORDER BY line)) FROM (${query}) AS own (line)`,
    );
    return [query, rows[0].md5];
  });
  return Object.fromEntries(await Promise.all(hashes));
}

it('brings back every row and byte, into another store and with no superuser', async () => {
  const { store, job, archive } = await installation();
  await store.pool.query(
    `WITH own AS (INSERT INTO series (job_id, name) VALUES ($1, 'x') RETURNING id)
     INSERT INTO measurements SELECT id, step, coalesce(($2::float8[])[step], exp(sin(step) * 700))
     FROM own, generate_series(1, 30000) AS step`,
    [job, ['NaN', '-Infinity', '5e-324']],
  );
  const before = await essenceOf(store);
  expect(await backUp(store, archive)).toMatchObject({ objects: 4, copied: 4, failures: [] });
  expect(await checkSnapshot(await openSnapshot(archive))).toMatchObject({
    files: 2,
    checkpoints: 2,
    findings: [],
  });

  const folder = scratchFolder();
  const copy = (await restored(archive, {}, { ERGODIC_FILES: folder })).store;
  await migrate(copy.pool);
  expect(await essenceOf(copy)).toEqual(before);
  expect(await verifyStore(copy)).toMatchObject({ files: 2, checkpoints: 2, findings: [] });
  expect([blobsIn(folder).length, await copy.db.blob.count()]).toEqual([4, 4]);

  await expect(restore(copy, await openSnapshot(archive))).rejects.toThrow(
    'not empty, and restore overwrites nothing',
  );
  await expect(backUp(copy, archive)).rejects.toThrow('has the backups of another installation');
  await expect(backUp(copy, folder)).rejects.toThrow('neither empty nor a backup');
  expect(await essenceOf(copy)).toEqual(before);
});

it('has the moment at which it began, though a job is deleted before its bytes are read', async () => {
  const { store, folder, job, file, archive } = await installation();
  await store.db.file.updateMany({ where: { id: file }, data: { keptUntil: null } });
  const using = store.blobs.using.bind(store.blobs);
  let deleted: Promise<unknown> | undefined;
  const other = opened(store.pool.options.connectionString!);
  vi.spyOn(store.blobs, 'using').mockImplementation(async (name, work) => {
    await (deleted ??= other.db
      .$transaction((tx) => deleteJobs(tx, [job]))
      .then(() => collect(other, { graceDays: 0 })));
    return using(name, work);
  });
  expect(await backUp(store, archive)).toMatchObject({ copied: 4, failures: [] });
  await collect(other, { graceDays: 0 });
  expect(blobsIn(folder)).toEqual([]);

  const copy = (await restored(archive)).store;
  expect([await copy.db.job.count(), await hashOfFile(copy, file)]).toEqual([1, file]);
});

it('copies only what is new, outlives an interruption, and prunes what no kept snapshot needs', async () => {
  const { store, folder, job, archive } = await installation();
  const first = await backUp(store, archive);
  const added = await put(store, noise(5));
  renameSync(folder, `${folder}.away`);
  await expect(backUp(store, archive, { keep: 1 })).rejects.toThrow('Is it mounted');
  renameSync(`${folder}.away`, folder);
  expect((await openSnapshot(archive)).name).toBe(first.snapshot);

  await store.db.$transaction((tx) => deleteJobs(tx, [job]));
  const second = await backUp(store, archive, { keep: 2 });
  expect(second).toMatchObject({ objects: 3, copied: 1, removedSnapshots: [] });
  expect(readdirSync(join(archive, 'snapshots')).sort()).toEqual([first.snapshot, second.snapshot]);
  expect(await checkSnapshot(await openSnapshot(archive, first.snapshot))).toMatchObject({
    checkpoints: 2,
    findings: [],
  });

  const third = await backUp(store, archive, { keep: 1 });
  expect(await snapshotNames(archive)).toEqual([third.snapshot]);
  expect(blobsIn(archive).filter((path) => path.includes('objects'))).toHaveLength(3);
  expect(existsSync(objectPath(archive, added))).toBe(true);
  expect((await checkSnapshot(await openSnapshot(archive))).findings).toEqual([]);
});

it('saves the rest where a file is damaged in the store, and says so then and at the restore', async () => {
  const { store, folder, file, archive } = await installation();
  writeFileSync(await pathOfFile(store, folder, file), noise(99, 1));
  expect(await backUp(store, archive)).toMatchObject({
    copied: 3,
    failures: [expect.stringContaining(file)],
  });
  const { store: copy, report } = await restored(archive);
  expect(report).toMatchObject({ objects: 3, warnings: [`file ${file} was lost before the backup`] });
  expect((await verifyStore(copy)).findings).toMatchObject([{ problem: 'missing', file }]);
});

it('goes past a file that cannot be read, and keeps the last snapshot that lacks nothing', async () => {
  const { store, folder, job, archive } = await installation();
  const [older, whole] = [await backUp(store, archive), await backUp(store, archive)];
  await store.db.$transaction((tx) => deleteJobs(tx, [job]));
  const [unreadable] = [await put(store, noise(5)), await put(store, noise(6))];
  makeUnreadable(await pathOfFile(store, folder, unreadable));
  expect(await backUp(store, archive, { keep: 1 })).toMatchObject({
    copied: 1,
    failures: [expect.stringContaining(`${unreadable} cannot be read`)],
    removedSnapshots: [older.snapshot],
  });
  const verdict = await checkSnapshot(await openSnapshot(archive, whole.snapshot));
  expect(verdict).toMatchObject({ checkpoints: 2, findings: [] });
});

it('keeps others out, also in a folder that was open to them', async () => {
  const { store, archive } = await installation();
  mkdirSync(archive, { mode: 0o755 });
  await backUp(store, archive);
  for (const name of ['objects', 'snapshots']) expect(statSync(join(archive, name)).mode & 0o077).toBe(0);
});

it('lets no service start on an unfinished restore, and goes on with it', async () => {
  const { store, file, inDatabase, archive } = await installation();
  await backUp(store, archive);
  const snapshot = await openSnapshot(archive);
  writeFileSync(objectPath(archive, file), noise(99, 1));
  rmSync(objectPath(archive, inDatabase));
  expect((await checkSnapshot(snapshot)).findings.map(({ problem }) => problem).sort()).toEqual([
    'corrupt',
    'missing',
  ]);

  const copy = opened(await databases.empty());
  await expect(restore(copy, snapshot)).rejects.toThrow('--skip-damaged');
  await expect(migrate(copy.pool)).rejects.toThrow('a restore into this database has not finished');
  await backUp(store, archive);
  await expect(restore(copy, await openSnapshot(archive))).rejects.toThrow(
    `unfinished restore of the snapshot ${snapshot.name}`,
  );
  const report = await restore(copy, snapshot, { skipDamaged: true });
  expect(report).toMatchObject({ objects: 1, warnings: [expect.stringContaining(file)] });
  await migrate(copy.pool);
  expect(await hashOfFile(copy, inDatabase)).toBe(inDatabase);
});

it("runs a later release's migrations over the rows, and refuses what is newer or damaged", async () => {
  const { store, archive } = await installation();
  await backUp(store, archive);
  const migrations = scratchFolder();
  cpSync(packagePath('migrations'), migrations, { recursive: true });
  mkdirSync(join(migrations, '9999_later'));
  writeFileSync(join(migrations, '9999_later', 'migration.sql'), "UPDATE jobs SET name = 'migrated'");
  const later = (await restored(archive, { migrations })).store;
  expect(await later.db.job.findMany()).toMatchObject([{ name: 'migrated' }]);

  const untouched = opened(await databases.empty());
  const newer = join(scratchFolder(), 'newer');
  await backUp(later, newer);
  await expect(restore(untouched, await openSnapshot(newer))).rejects.toThrow(
    '9999_later, which needs a newer Ergodic',
  );

  const snapshot = await openSnapshot(archive);
  writeFileSync(tablePath(snapshot.path, 'jobs'), readFileSync(tablePath(snapshot.path, 'logs')));
  await expect(restore(untouched, snapshot)).rejects.toThrow('jobs.copy.gz is missing or damaged');
  expect((await untouched.pool.query("SELECT FROM pg_tables WHERE schemaname = 'public'")).rowCount).toBe(0);

  writeFileSync(join(snapshot.path, 'manifest.json'), '{"format": 2}');
  await expect(openSnapshot(archive)).rejects.toThrow('a backup of format 2, which needs a newer Ergodic');
});
