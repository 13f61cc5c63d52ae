/** Taking snapshots out of a backup folder, whose lock the caller has. A snapshot loses its name before its files. */
import { readdir, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { ifMissing, syncFolder } from '../../io/durable.js';
import { contentsOf, DRAFT, openSnapshot, snapshotNames, snapshotsFolder } from './archive.js';

/** The name of an object, or of what an interrupted copy left of one. */
const OBJECT_NAME = /^\.?(?<hash>[0-9a-f]{64})/;

export async function removeDrafts(archive: string): Promise<void> {
  for (const name of await readdir(snapshotsFolder(archive))) {
    if (name.endsWith(DRAFT)) await rm(join(snapshotsFolder(archive), name), { recursive: true });
  }
}

/** The first of the snapshots that had to leave nothing out. */
async function firstWhole(archive: string, names: string[]): Promise<string | undefined> {
  for (const name of names) {
    const snapshot = await openSnapshot(archive, name).catch(() => undefined);
    if (snapshot?.manifest.lost.length === 0) return name;
  }
  return undefined;
}

async function removeObjectsBut(archive: string, needed: Set<string>): Promise<void> {
  const objects = join(archive, 'objects');
  for (const path of (await readdir(objects, { recursive: true }).catch(ifMissing)) ?? []) {
    const hash = OBJECT_NAME.exec(basename(path))?.groups?.hash;
    if (hash && !needed.has(hash)) await rm(join(objects, path));
  }
}

/**
 * Keeps `latest` and the newest others, `keep` in all, and the objects that they have. The newest whole snapshot
 * stays in any case, or a failing store would take the last good backup with it. Gives the names of those removed.
 */
export async function prune(archive: string, keep: number, latest: string): Promise<string[]> {
  const snapshots = snapshotsFolder(archive);
  const others = (await snapshotNames(archive)).filter((name) => name !== latest);
  const newestFirst = [latest, ...others.toReversed()];
  const whole = await firstWhole(archive, newestFirst);
  const kept = newestFirst.filter((name, place) => place < keep || name === whole);
  const needed = new Set<string>();
  for (const name of kept) {
    for await (const { sha256 } of contentsOf(join(snapshots, name))) needed.add(sha256);
  }

  const removed = others.filter((name) => !kept.includes(name));
  for (const name of removed) await rename(join(snapshots, name), join(snapshots, name + DRAFT));
  await syncFolder(snapshots);
  await removeDrafts(archive);
  await removeObjectsBut(archive, needed);
  return removed;
}
