/** The two large things that an attempt stores. Each can be tried again after a failure whose outcome is unknown. */
import { WriterThread } from '../../io/writer-thread.js';
import type { OutputFile } from '../../kinds/kind.js';
import type { Checkpoint } from '../../kinds/run.js';
import { storeFile } from '../blobs/files.js';
import { packagePath } from '../package-root.js';
import { Prisma } from '../store/generated/client.js';
import type { Store } from '../store/store.js';
import { type Attempt, ownedBy, SupersededError } from './attempts.js';
import { storeCheckpoint } from './checkpoints.js';

type Output = Omit<OutputFile, 'content'> & { step: number };

export type Upload = { attempt: Attempt } & (
  { output: Output } | { checkpoint: Omit<Checkpoint, 'content'> }
);

async function storeOutput(
  store: Store,
  attempt: Attempt,
  { name, role, step }: Output,
  content: AsyncIterable<Uint8Array>,
): Promise<void> {
  // The job is locked after the file. If the attempt has lost it, the missing id fails the whole statement.
  const use = Prisma.sql`
    INSERT INTO job_outputs (job_id, name, role, step, file_id)
    SELECT (SELECT id FROM jobs WHERE ${ownedBy(attempt)} FOR NO KEY UPDATE), ${name}, ${role}, ${step}, id
    FROM stored`;
  await storeFile(store, content, use).catch((error: unknown) => {
    throw (error as { column?: string }).column === 'job_id' ? new SupersededError(attempt) : error;
  });
}

export function uploadHere(store: Store, upload: Upload, content: AsyncIterable<Uint8Array>): Promise<void> {
  if ('output' in upload) return storeOutput(store, upload.attempt, upload.output, content);
  return storeCheckpoint(store, upload.attempt, { ...upload.checkpoint, content });
}

/** An attempt begins by deleting what lies past its checkpoint, so whatever is found is its own or a successor's. */
export async function isUploaded({ db }: Store, upload: Upload): Promise<boolean> {
  const { jobId } = upload.attempt;
  if ('output' in upload) return (await db.jobOutput.count({ where: { jobId, ...upload.output } })) > 0;
  return (await db.checkpoint.count({ where: { jobId, step: upload.checkpoint.step } })) > 0;
}

const writers = new WeakMap<Store['pool'], WriterThread<Upload, void>>();

/** Its thread starts with the first large upload, opens the store anew, and stays for later attempts. */
export function uploaderFor(store: Store): WriterThread<Upload, void> {
  const writer =
    writers.get(store.pool) ??
    new WriterThread<Upload, void>(
      (upload, content) => uploadHere(store, upload, content),
      packagePath('dist', 'src', 'platform', 'jobs', 'upload-thread.js'),
      store.pool.options.connectionString,
    );
  writers.set(store.pool, writer);
  return writer;
}
