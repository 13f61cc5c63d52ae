/**
 * A backup folder.
 *
 *   ergodic-backup.json          the format, and whose backups these are
 *   objects/ab/SHA256            the bytes of each file and checkpoint, once for all snapshots
 *   snapshots/TIME/manifest.json the migrations, the tables with their hashes, and the sequences
 *   snapshots/TIME/T.copy.gz     the rows of each table, as COPY's text
 *   snapshots/TIME/contents.*    a line of JSON for each object that the rows refer to
 *
 * A snapshot is written as TIME.partial, and takes its name once all that it refers to is on disk.
 */
import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import Type from 'typebox';
import Value from 'typebox/value';
import { ifMissing, readJson, sha256OfFile } from '../../io/durable.js';
import { InputError } from '../../io/input-error.js';
import { quoted } from '../../io/quoted.js';
import type { OwnedBlob } from '../blobs/owned.js';

export const FORMAT = 1;
export const LABEL = 'ergodic-backup.json';
export const MANIFEST = 'manifest.json';
export const CONTENTS = 'contents.jsonl.gz';
export const DRAFT = '.partial';

const SNAPSHOT_NAME = /^\d{8}T\d{6}\.\d{3}Z$/;
const sha256 = Type.String({ pattern: '^[0-9a-f]{64}$' });

const manifestSchema = Type.Object({
  format: Type.Integer(),
  /** The release that wrote it. */
  version: Type.String(),
  migrations: Type.Array(Type.Object({ name: Type.String(), checksum: sha256 })),
  tables: Type.Array(
    Type.Object({ name: Type.String(), columns: Type.Array(Type.String()), rows: Type.Integer(), sha256 }),
  ),
  sequences: Type.Array(Type.Object({ name: Type.String(), value: Type.String() })),
  contents: sha256,
  /** What was already damaged in the store, and so has no object. */
  lost: Type.Array(sha256),
});

export type Manifest = Type.Static<typeof manifestSchema>;
export type TableDump = Manifest['tables'][number];

export interface Label {
  format: number;
  installation: string;
}

export interface Snapshot {
  archive: string;
  name: string;
  path: string;
  manifest: Manifest;
}

export const objectPath = (archive: string, hash: string) => join(archive, 'objects', hash.slice(0, 2), hash);
export const snapshotsFolder = (archive: string) => join(archive, 'snapshots');
export const tablePath = (snapshot: string, table: string) =>
  join(snapshot, `${encodeURIComponent(table)}.copy.gz`);

export function snapshotName(time: Date): string {
  return time.toISOString().replace(/[-:]/g, '');
}

function refuseNewer(what: string, format: unknown): void {
  if (typeof format !== 'number' || format === FORMAT) return;
  throw new InputError(`${what} is a backup of format ${format}, which needs a newer Ergodic`);
}

/** Undefined where the folder has none. */
export async function readLabel(archive: string): Promise<Label | undefined> {
  const status = await stat(archive).catch(() => undefined);
  const label =
    status?.isDirectory() && ((await readJson(join(archive, LABEL))) as Partial<Label> | undefined);
  if (!label) return undefined;
  refuseNewer(archive, label.format);
  return label as Label;
}

/** Those that are complete, oldest first. */
export async function snapshotNames(archive: string): Promise<string[]> {
  const names = (await readdir(snapshotsFolder(archive)).catch(ifMissing)) ?? [];
  return names.filter((name) => SNAPSHOT_NAME.test(name)).sort();
}

/** The newest, unless one is named. */
export async function openSnapshot(archive: string, wanted?: string): Promise<Snapshot> {
  if (!(await readLabel(archive)))
    throw new InputError(`${archive} is no backup: it has no readable ${LABEL}`);
  const names = await snapshotNames(archive);
  const name = wanted ?? names.at(-1);
  if (name === undefined) throw new InputError(`no backup into ${archive} has finished`);
  if (!names.includes(name)) {
    throw new InputError(
      `${archive} has no snapshot ${quoted(name)}. The newest are ${names.slice(-5).join(', ')}`,
    );
  }
  const path = join(snapshotsFolder(archive), name);
  const manifest = await readJson(join(path, MANIFEST));
  refuseNewer(path, (manifest as Partial<Manifest> | undefined)?.format);
  if (!Value.Check(manifestSchema, manifest))
    throw new InputError(`${join(path, MANIFEST)} is missing or damaged`);
  return { archive, name, path, manifest };
}

export function unzipped(path: string): Readable {
  // A failure reaches the reader through the last stream.
  return pipeline(createReadStream(path), createGunzip(), () => undefined);
}

/** One blob for each hash, as the database had it when the snapshot was taken. */
export async function* contentsOf(snapshot: string): AsyncGenerator<OwnedBlob> {
  for await (const line of createInterface({ input: unzipped(join(snapshot, CONTENTS)) })) {
    const blob = JSON.parse(line) as Omit<OwnedBlob, 'bytes'> & { bytes: number | string };
    if (!Value.Check(sha256, blob.sha256)) throw new InputError(`${join(snapshot, CONTENTS)} is damaged`);
    yield { ...blob, bytes: BigInt(blob.bytes) };
  }
}

export async function hasObject(archive: string, blob: OwnedBlob): Promise<boolean> {
  const status = await stat(objectPath(archive, blob.sha256), { bigint: true }).catch(ifMissing);
  return status?.size === blob.bytes;
}

/** The paths of those of a snapshot's own files that are missing or have a wrong hash. */
export async function damagedTables({ path, manifest }: Snapshot): Promise<string[]> {
  const hashes = new Map(manifest.tables.map((table) => [tablePath(path, table.name), table.sha256]));
  hashes.set(join(path, CONTENTS), manifest.contents);
  const damaged = [];
  for (const [file, hash] of hashes) if ((await sha256OfFile(file)) !== hash) damaged.push(file);
  return damaged;
}
