/** Compiled kernels on disk, in a folder that only this user can write, since its files are run as code. */
import { createHash, randomUUID } from 'node:crypto';
import { accessSync, closeSync, constants, existsSync, fsyncSync, mkdirSync, mkdtempSync } from 'node:fs';
import { openSync, renameSync, rmSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';

const WRITABLE_BY_OTHERS = 0o022;

function usable(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    const { uid, mode } = statSync(folder);
    return !process.getuid || (uid === process.getuid() && (mode & WRITABLE_BY_OTHERS) === 0);
  } catch {
    return false;
  }
}

let temporaryFolder: string | undefined;

/** Where the home folder cannot be used, as on some compute nodes, the cache lasts as long as the process. */
export function kernelCacheFolder(): string {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'ergodic', 'kernels');
  if (usable(folder)) return folder;
  if (temporaryFolder === undefined) {
    const created = mkdtempSync(join(tmpdir(), 'ergodic-kernels-'));
    process.once('exit', () => rmSync(created, { recursive: true, force: true }));
    temporaryFolder = created;
  }
  return temporaryFolder;
}

export interface CacheEntry<Loaded> {
  name: string;
  /** All that the result depends on: source, compiler, flags and instruction set. */
  key: readonly string[];
  build(path: string): void;
  load(path: string): Loaded;
}

/** A file appears by rename, whole, so nodes that share a home folder may build the same kernel at once. */
export function loadOrBuild<Loaded>(entry: CacheEntry<Loaded>): Loaded {
  const hash = createHash('sha256').update(JSON.stringify(entry.key)).digest('hex');
  const path = join(kernelCacheFolder(), `${entry.name}-${hash.slice(0, 32)}`);
  if (existsSync(path)) {
    try {
      return entry.load(path);
    } catch {
      // It is damaged, or was linked against a library that has gone: build it again.
    }
  }

  const partial = `${path}.${randomUUID()}.part`;
  try {
    entry.build(partial);
    const descriptor = openSync(partial, 'r+');
    fsyncSync(descriptor);
    closeSync(descriptor);
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
  return entry.load(path);
}
