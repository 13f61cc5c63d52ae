/** Writes a run's files and checkpoints: the large ones in a thread, which is this module again. */
import { workerData } from 'node:worker_threads';
import { serveWrites, WriterThread } from '../../src/io/writer-thread.js';
import { packagePath } from '../../src/platform/package-root.js';
import { type Digest, writeDurably, writeSparing } from '../../src/io/durable.js';

const THREAD_NAME = 'file-writer';

interface Destination {
  path: string;
  /** Whether a file that is there already may be the user's own. */
  spares: boolean;
}

async function writeHere({ path, spares }: Destination, content: AsyncIterable<Uint8Array>) {
  const warnings: string[] = [];
  const digest: Digest = await (spares
    ? writeSparing(path, content, (warning) => warnings.push(warning))
    : writeDurably(path, content));
  return { digest, warnings };
}

export const fileWriter = new WriterThread(
  writeHere,
  packagePath('dist', 'cli', 'folder', 'file-writer.js'),
  THREAD_NAME,
);

if (workerData === THREAD_NAME) serveWrites(writeHere);
