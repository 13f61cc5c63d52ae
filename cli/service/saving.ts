/** Downloads that are whole and right, or absent. */
import { createHash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { ErgodicClient, FileResource } from '../../src/client/index.js';
import { sha256OfFile, writeSparing } from '../../src/io/durable.js';
import { say } from '../output/terminal.js';

const LONGEST_NAME = 200;

/** A name is the server's word. It must not lead out of the folder, hide, or pass for a flag. */
export function safeName(name: string): string {
  return name.replace(/^[.-]|[^\w.+-]/g, '_').slice(-LONGEST_NAME) || '_';
}

export async function save(path: string, content: AsyncIterable<Uint8Array>): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeSparing(path, content, (message) => say(`warning: ${message}`));
}

async function* verified(content: AsyncIterable<Uint8Array>, sha256: string, path: string) {
  const hash = createHash('sha256');
  for await (const chunk of content) {
    hash.update(chunk);
    yield chunk;
  }
  if (hash.digest('hex') === sha256) return;
  throw new Error(
    `${path} came damaged from the service. If that happens again, its administrator should run \`ergodic verify\``,
  );
}

/** A file that is there already is not fetched again, so a download that broke off can simply be repeated. */
export async function saveFile(
  client: ErgodicClient,
  file: Pick<FileResource, 'id' | 'sha256'>,
  path: string,
) {
  if ((await sha256OfFile(path)) === file.sha256) return;
  await save(path, verified(client.download(file.id), file.sha256, path));
}
