/** Compiled kernels on disk, in a folder that only this user can write, since its files are run as code. */
import { createHash, randomUUID } from 'node:crypto';
import { accessSync, constants, mkdirSync, mkdtempSync, readFileSync } from 'node:fs';
import { renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { inTurn } from './build-claim.js';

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

let temporary: string | undefined;

/** It lasts as long as the process. */
function temporaryFolder(): string {
  if (temporary === undefined) {
    const created = mkdtempSync(join(tmpdir(), 'ergodic-kernels-'));
    process.once('exit', () => rmSync(created, { recursive: true, force: true }));
    temporary = created;
  }
  return temporary;
}

export interface CacheEntry<Loaded> {
  name: string;
  /** All that the result depends on: source, compiler, flags and instruction set. */
  key: readonly string[];
  build(path: string): void;
  load(path: string): Loaded;
}

function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Loading a library that was cut short does not fail: it kills the process. So each has its hash beside it. */
function isIntact(path: string): boolean {
  try {
    return readFileSync(`${path}.sha256`, 'utf8') === sha256(readFileSync(path));
  } catch {
    return false;
  }
}

/** A file appears by rename, whole, so nodes that share a home folder may build the same kernel at once. */
function buildAt(path: string, entry: CacheEntry<unknown>): void {
  if (isIntact(path)) return;
  const partial = `${path}.${randomUUID()}.part`;
  try {
    entry.build(partial);
    writeFileSync(`${path}.sha256`, sha256(readFileSync(partial)));
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
}

function loadFrom<Loaded>(folder: string, entry: CacheEntry<Loaded>): Loaded {
  const path = join(folder, `${entry.name}-${sha256(JSON.stringify(entry.key)).slice(0, 32)}`);
  if (!isIntact(path)) inTurn(path, () => buildAt(path, entry));
  return entry.load(path);
}

export function loadOrBuild<Loaded>(entry: CacheEntry<Loaded>): Loaded {
  const home = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'ergodic', 'kernels');
  try {
    return loadFrom(usable(home) ? home : temporaryFolder(), entry);
  } catch {
    // The home folder may be full or forbid running code. Or the signal that asks this process to stop at a
    // checkpoint has ended the compiler too, which must not fail the job. A real fault comes up again.
    return loadFrom(temporaryFolder(), entry);
  }
}
