/** Adds a snapshot to a backup folder, while the service runs. Only the bytes that the folder lacks are copied. */
import { mkdir, readdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { syncFolder, writeDurably, writeJson } from '../../io/durable.js';
import { lockFolder } from '../../io/folder-lock.js';
import { InputError } from '../../io/input-error.js';
import { VERSION } from '../../version.js';
import { DamagedBlobError } from '../blobs/blob-source.js';
import { forEachAtOnce } from '../blobs/chunks.js';
import { holdingBlobs } from '../blobs/holds.js';
import { BLOBS_AT_ONCE, contentToCopy, type OwnedBlob, wrongHash } from '../blobs/owned.js';
import { connectTo } from '../store/migrate.js';
import type { Store } from '../store/store.js';
import {
  contentsOf,
  DRAFT,
  FORMAT,
  hasObject,
  LABEL,
  type Label,
  MANIFEST,
  type Manifest,
  objectPath,
  readLabel,
  snapshotName,
  snapshotsFolder,
} from './archive.js';
import { prune, removeDrafts } from './pruning.js';
import { dumpTables, SESSION_SETTINGS } from './tables.js';

/** For the folders within too, since the outer one may have been made by someone else. */
const PRIVATE = { recursive: true, mode: 0o700 };

export interface BackupReport {
  snapshot: string;
  rows: number;
  /** Files and checkpoints, and those of them that were new to the folder. */
  objects: number;
  copied: number;
  copiedBytes: number;
  /** What was damaged in the store, and is not in the folder from before. */
  failures: string[];
  removedSnapshots: string[];
}

interface BackupOptions {
  /** How many snapshots to keep, this one included. All, by default. */
  keep?: number | undefined;
  progress?: (report: BackupReport) => void;
}

/** A folder is taken only if it is empty, or has this installation's backups. */
async function claim(archive: string, installation: string): Promise<void> {
  const label = await readLabel(archive);
  if (label?.installation === installation) return;
  if (label)
    throw new InputError(`${archive} has the backups of another installation. Choose another folder`);
  const others = (await readdir(archive)).filter(
    (name) => !/^(\.lock\.|\.ergodic-backup\.|lost\+found$)/.test(name),
  );
  if (others.length > 0)
    throw new InputError(`${archive} is neither empty nor a backup. Choose another folder`);
  await writeJson(join(archive, LABEL), { format: FORMAT, installation } satisfies Label);
}

/** The transaction lasts only as long as the tables take, so it does not hold up vacuuming while files are copied. */
async function snapshotOfTables(store: Store, archive: string, taken: () => Promise<void>) {
  const client = await connectTo(store.pool);
  try {
    await client.query(SESSION_SETTINGS);
    await client.query('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
    const { rows } = await client.query<{ now: Date }>('SELECT now()');
    await taken();
    const name = snapshotName(rows[0]?.now ?? new Date());
    const draft = join(snapshotsFolder(archive), name + DRAFT);
    await mkdir(draft);
    return { name, draft, dumped: await dumpTables(client, draft) };
  } finally {
    client.release(true);
  }
}

async function copyObject(store: Store, archive: string, blob: OwnedBlob): Promise<void> {
  const path = objectPath(archive, blob.sha256);
  await mkdir(dirname(path), PRIVATE);
  await writeDurably(path, contentToCopy(store, blob), {
    beforeRename: ({ sha256 }) =>
      sha256 === blob.sha256 ? Promise.resolve() : Promise.reject(wrongHash(blob)),
  });
}

async function addSnapshot(
  store: Store,
  archive: string,
  { progress }: BackupOptions,
): Promise<BackupReport> {
  return holdingBlobs(store, async (narrow) => {
    const { name, draft, dumped } = await snapshotOfTables(store, archive, narrow);
    const rows = dumped.tables.reduce((sum, table) => sum + table.rows, 0);
    const report: BackupReport = {
      snapshot: name,
      rows,
      objects: 0,
      copied: 0,
      copiedBytes: 0,
      failures: [],
      removedSnapshots: [],
    };
    const lost: string[] = [];
    await forEachAtOnce(contentsOf(draft), BLOBS_AT_ONCE, async (blob) => {
      report.objects++;
      if (await hasObject(archive, blob)) return;
      try {
        await copyObject(store, archive, blob);
        report.copied++;
        report.copiedBytes += Number(blob.bytes);
        progress?.(report);
      } catch (error) {
        if (!(error instanceof DamagedBlobError)) throw error;
        lost.push(blob.sha256);
        report.failures.push(error.message);
      }
    });
    await writeJson(join(draft, MANIFEST), {
      format: FORMAT,
      version: VERSION,
      ...dumped,
      lost,
    } satisfies Manifest);
    for (const folder of [join(archive, 'objects'), archive, dirname(archive)]) await syncFolder(folder);
    await rename(draft, join(snapshotsFolder(archive), name));
    await syncFolder(snapshotsFolder(archive));
    return report;
  });
}

function explained(archive: string, error: unknown): unknown {
  const { code, syscall, message } = error as NodeJS.ErrnoException;
  if (code === 'ENOSPC' || code === 'EDQUOT') {
    return new Error(
      `the disk of ${archive} is full. Its earlier snapshots are sound, and what was copied is kept`,
    );
  }
  const isRefused = syscall === 'mkdir' || code === 'EACCES' || code === 'EROFS';
  return isRefused ? new InputError(`cannot write to ${archive}: ${message}`) : error;
}

export async function backUp(
  store: Store,
  archive: string,
  options: BackupOptions = {},
): Promise<BackupReport> {
  const { id: installation } = await store.db.installation.findFirstOrThrow();
  let lock;
  try {
    await mkdir(archive, PRIVATE);
    lock = await lockFolder(archive);
    await claim(archive, installation);
    await mkdir(snapshotsFolder(archive), PRIVATE);
    await removeDrafts(archive);
    const report = await addSnapshot(store, archive, options);
    if (options.keep === undefined) return report;
    return { ...report, removedSnapshots: await prune(archive, options.keep, report.snapshot) };
  } catch (error) {
    throw explained(archive, error);
  } finally {
    await lock?.release();
  }
}
