/** Making and locking a command's folder, so that work which never began leaves nothing behind. */
import { mkdir, mkdtemp, rmdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, parse, resolve } from 'node:path';
import { lockFolder } from '../../src/io/folder-lock.js';
import { InputError } from '../../src/io/input-error.js';

const DEFAULT_PARENT = 'out';

export interface Claim {
  path: string;
  /** Unlocks the folder. If it was made for this claim and is still empty, it goes, and so do its new parents. */
  release(): Promise<void>;
}

async function removeIfEmpty(path: string, outermost: string): Promise<void> {
  for (let folder = resolve(path); folder.startsWith(resolve(outermost)); folder = dirname(folder)) {
    await rmdir(folder).catch(() => undefined);
  }
}

async function claim(path: string, outermostMade: string | undefined): Promise<Claim> {
  const lock = await lockFolder(path);
  return {
    path,
    async release() {
      await lock.release();
      if (outermostMade !== undefined) await removeIfEmpty(path, outermostMade);
    },
  };
}

export async function claimFolder(path: string, mode?: number): Promise<Claim> {
  try {
    return await claim(path, await mkdir(resolve(path), { recursive: true, mode }));
  } catch (error) {
    if (error instanceof InputError) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    throw new InputError(
      code === 'EEXIST' ? `${path} is not a folder` : `cannot write to ${path}: ${message}`,
    );
  }
}

async function claimNumbered(stem: string): Promise<Claim> {
  const madeParent = await mkdir(DEFAULT_PARENT, { recursive: true });
  for (let number = 1; ; number++) {
    const path = join(DEFAULT_PARENT, `${stem}-${number}`);
    try {
      await mkdir(path);
      return await claim(path, madeParent ?? path);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

/** out/NAME-1, out/NAME-2 and so on; a temporary folder where the current one cannot be written. */
export async function claimNewFolder(jobFile: string): Promise<Claim> {
  const stem = jobFile === '-' ? 'job' : parse(jobFile).name;
  try {
    return await claimNumbered(stem);
  } catch {
    const path = await mkdtemp(join(tmpdir(), 'ergodic-run-'));
    return claim(path, path);
  }
}
