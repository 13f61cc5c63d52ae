/** Files that are whole or absent, even after a power cut. */
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface Digest {
  bytes: number;
  sha256: string;
}

interface WriteOptions {
  mode?: number;
  /** Called once the content is on disk, before it takes its name. */
  beforeRename?: (digest: Digest) => Promise<void>;
}

export async function digestOf(chunks: Chunks, each?: (chunk: Uint8Array) => Promise<void>): Promise<Digest> {
  const hash = createHash('sha256');
  let bytes = 0;
  for await (const chunk of chunks) {
    hash.update(chunk);
    bytes += chunk.length;
    await each?.(chunk);
  }
  return { bytes, sha256: hash.digest('hex') };
}

/** Undefined where the file does not exist. */
export function sha256OfFile(path: string): Promise<string | undefined> {
  return digestOf(createReadStream(path)).then(({ sha256 }) => sha256, ifMissing);
}

/** For `catch`: a missing file gives undefined, and any other error stays one. */
export function ifMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  return undefined;
}

/** Makes a rename durable. Some network file systems refuse, having done so already. */
export async function syncFolder(path: string): Promise<void> {
  const folder = await open(path).catch(() => undefined);
  await folder?.sync().catch(() => undefined);
  await folder?.close();
}

export async function writeDurably(
  path: string,
  content: Chunks,
  options: WriteOptions = {},
): Promise<Digest> {
  const draft = join(dirname(path), `.${basename(path)}.partial`);
  const file = await open(draft, 'w', options.mode);
  try {
    const digest = await digestOf(content, (chunk) => writeFile(file, chunk));
    await file.sync();
    await options.beforeRename?.(digest);
    await rename(draft, path);
    await syncFolder(dirname(path));
    return digest;
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}

/** A file of that name with other content may be the user's own, so it is renamed, never overwritten. */
export function writeSparing(
  path: string,
  content: Chunks,
  warn: (message: string) => void,
): Promise<Digest> {
  async function setAside({ sha256 }: Digest): Promise<void> {
    const existing = await sha256OfFile(path);
    if (existing === undefined || existing === sha256) return;
    const aside = `${path}.${existing.slice(0, 8)}.old`;
    await rename(path, aside);
    warn(`${path} held something else, which is now ${aside}`);
  }
  return writeDurably(path, content, { beforeRename: setAside });
}

export async function writeJson(path: string, document: unknown, options?: WriteOptions): Promise<void> {
  await writeDurably(path, [Buffer.from(`${JSON.stringify(document, null, 2)}\n`)], options);
}

/** Undefined where the file is missing or is not JSON. */
export async function readJson(path: string): Promise<unknown> {
  const text = await readFile(path, 'utf8').catch(ifMissing);
  try {
    return JSON.parse(text ?? '') as unknown;
  } catch {
    return undefined;
  }
}
