import { rmSync, truncateSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { uploadBlob } from '../../../src/platform/blobs/blobs.js';
import { collect } from '../../../src/platform/blobs/housekeeping.js';
import { verifyStore } from '../../../src/platform/blobs/verify.js';
import { scratchFolder } from '../../support/scratch.js';
import {
  addJob,
  blobsIn,
  hashOfFile,
  noise,
  openedAsApi,
  pathOfFile,
  piecesOf,
  put,
  useDatabases,
} from './support.js';

const databases = useDatabases();
const WEEK = { graceDays: 7 };
const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);

async function installation() {
  const folder = scratchFolder();
  return { folder, store: await openedAsApi(await databases.migrated(), { ERGODIC_FILES: folder }) };
}

describe('collecting', () => {
  it('leaves each job the checkpoints that it may still go on from', async () => {
    const { folder, store } = await installation();
    const cases = [
      ['lattice.hmc', 'queued', null, [1, 2]],
      ['lattice.hmc', 'running', null, [1, 2]],
      ['cfd.flow', 'paused', null, [1, 2]],
      ['cfd.flow', 'completed', 6, [1, 2]],
      ['cfd.flow', 'completed', 8, []],
      ['lattice.hmc', 'completed', 8, [2]],
      ['nbody.evolve', 'failed', 8, [2]],
      ['nbody.evolve', 'cancelled', 8, [2]],
      ['a.later.kind', 'completed', 8, [2]],
    ] as const;
    const ids = [];
    for (const [kind, state, days] of cases) {
      ids.push(await addJob(store, { kind, state, finishedAt: days && daysAgo(days) }, [1, 2]));
    }
    expect(await collect(store, WEEK)).toMatchObject({ checkpoints: 6 });
    for (const [index, jobId] of ids.entries()) {
      const kept = await store.db.checkpoint.findMany({ where: { jobId }, orderBy: { step: 'asc' } });
      expect(
        kept.map(({ step }) => step),
        `${cases[index]}`,
      ).toEqual(cases[index][3]);
    }
    expect(blobsIn(folder)).toHaveLength(12);
    expect((await verifyStore(store)).findings).toEqual([]);
  });

  it('keeps the older checkpoint where the newer is damaged', async () => {
    const { store } = await installation();
    const jobId = await addJob(store, { state: 'failed', finishedAt: daysAgo(8) }, [1, 2]);
    await store.db.checkpoint.updateMany({ where: { jobId, step: 2 }, data: { sha256: 'another' } });
    expect(await collect(store, WEEK)).toMatchObject({ checkpoints: 0 });
  });

  it('spares the bytes of a file whose blob is marked for deletion by mistake', async () => {
    const { store } = await installation();
    const id = await put(store, noise(9));
    await store.db.blob.updateMany({ data: { expiresAt: daysAgo(1) } });
    await collect(store, WEEK);
    expect(await hashOfFile(store, id)).toBe(id);
  });

  it('deletes an upload that nothing has used since its latest upload, a grace period ago', async () => {
    const { folder, store } = await installation();
    const [used, , again] = [
      await put(store, noise(1)),
      await put(store, noise(2)),
      await put(store, noise(3)),
    ];
    await addJob(store, { inputs: { create: { field: 'spec.start', fileId: used } } });
    const age = (days: number) =>
      store.pool.query(
        `UPDATE files SET created_at = created_at - interval '${days} days', kept_until = kept_until - interval '${days} days'`,
      );
    expect(await collect(store, { graceDays: 0 })).toMatchObject({ files: 0 });
    await age(6);
    expect(await collect(store, WEEK)).toMatchObject({ files: 0 });
    await put(store, noise(3));
    await age(2);
    const inProgress = await uploadBlob(store, piecesOf(noise(4)));
    expect(await collect(store, WEEK)).toMatchObject({ files: 1 });
    expect((await store.db.file.findMany()).map(({ id }) => id).sort()).toEqual([used, again].sort());
    expect(blobsIn(folder)).toHaveLength(3);
    expect(blobsIn(folder)).toContainEqual(expect.stringContaining(inProgress.blobId));
  });
});

describe('verifying', () => {
  it('finds what is missing, cut short or changed, and says what it touches', async () => {
    const { folder, store } = await installation();
    const [gone, short, changed] = [
      await put(store, noise(10)),
      await put(store, noise(11)),
      await put(store, noise(12)),
    ];
    const { id: ensembleId } = await store.db.ensemble.create({ data: { id: 'e', kind: 'k', key: {} } });
    const reader = await addJob(store, { inputs: { create: { field: 'spec.start', fileId: gone } } });
    const writer = await addJob(store, {
      outputs: { create: { name: 'n', role: 'configuration', step: 1, fileId: changed } },
      configurations: { create: { ensembleId, step: 1, fileId: changed } },
    });
    const paused = await addJob(store, { ensembleId }, [1, 2]);
    expect(await verifyStore(store)).toMatchObject({ files: 3, checkpoints: 2, findings: [] });

    rmSync(await pathOfFile(store, folder, gone));
    truncateSync(await pathOfFile(store, folder, short), 10);
    writeFileSync(await pathOfFile(store, folder, changed), noise(12, 1));
    await store.db.checkpoint.updateMany({ where: { step: 1 }, data: { sha256: 'another' } });
    await store.db.checkpoint.deleteMany({ where: { step: 2 } });
    const lengthsShow = [
      { problem: 'missing', file: gone, jobs: [reader], ensembles: [] },
      { problem: 'missing', file: short, jobs: [], ensembles: [] },
      { problem: 'reference', message: expect.stringMatching(/step 2, but has no/), jobs: [paused] },
    ];
    const hashesShow = [
      { problem: 'corrupt', file: changed, jobs: [writer], ensembles: [ensembleId] },
      {
        problem: 'corrupt',
        message: expect.stringMatching(/at step 1/),
        jobs: [paused],
        ensembles: [ensembleId],
      },
    ];
    for (const [quick, expected] of [
      [true, lengthsShow],
      [false, [...lengthsShow, ...hashesShow]],
    ] as const) {
      const { findings } = await verifyStore(store, { quick });
      expect(findings).toHaveLength(expected.length);
      for (const finding of expected) expect(findings).toContainEqual(expect.objectContaining(finding));
    }
  });

  it('meets each of more files than fit on a page once', async () => {
    const { store } = await installation();
    await store.pool.query(
      `WITH blob AS (INSERT INTO blobs (store) SELECT 'postgres' FROM generate_series(1, 1001) RETURNING id)
       INSERT INTO files (id, bytes, blob_id) SELECT id, 0, id FROM blob`,
    );
    expect(await verifyStore(store, { quick: true })).toMatchObject({ files: 1001, findings: [] });
  });
});
