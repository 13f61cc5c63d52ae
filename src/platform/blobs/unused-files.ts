/**
 * Files go once the last job that used them has gone, unless they were uploaded too recently. An upload that nothing
 * has used goes after the grace period.
 */
import { Prisma } from '../store/generated/client.js';
import type { Store, Transaction } from '../store/store.js';
import { releaseBlobs } from './blobs.js';
import { UPLOAD_KEPT_HOURS } from './files.js';

const REVIEW_LIMIT = 1000;

/** A condition on a row of `files`. */
const UNUSED = Prisma.sql`
  NOT EXISTS (SELECT FROM job_inputs WHERE file_id = files.id)
  AND NOT EXISTS (SELECT FROM job_outputs WHERE file_id = files.id)
  AND NOT EXISTS (SELECT FROM configurations WHERE file_id = files.id)`;

/** Deletes those of the files that nothing uses. One that a recent upload keeps is left for a later review. */
export async function dropUnusedFiles(tx: Transaction, ids: readonly string[]): Promise<number> {
  if (ids.length === 0) return 0;
  // Whoever stores or names a file locks its row. So once these locks are had, the next statement sees every use.
  await tx.$executeRaw`SELECT FROM files WHERE id = ANY(${ids}) ORDER BY id FOR UPDATE`;
  const dropped = await tx.$queryRaw<{ blobId: string }[]>`
    DELETE FROM files
    WHERE id = ANY(${ids}) AND (kept_until IS NULL OR kept_until <= now()) AND ${UNUSED}
    RETURNING blob_id AS "blobId"`;
  await releaseBlobs(tx, dropped);
  await tx.$executeRaw`
    UPDATE files SET review_at = CASE WHEN kept_until > now() THEN kept_until END WHERE id = ANY(${ids})`;
  return dropped.length;
}

export async function reviewUnusedFiles({ db }: Store): Promise<void> {
  const due = await db.$queryRaw<{ id: string }[]>`
    SELECT id FROM files WHERE review_at <= now() LIMIT ${REVIEW_LIMIT}`;
  const ids = due.map(({ id }) => id);
  if (ids.length > 0) await db.$transaction((tx) => dropUnusedFiles(tx, ids));
}

/** Gives the number of files deleted. The period counts from a file's latest upload. */
export async function collectUnusedFiles({ db }: Store, graceDays: number): Promise<number> {
  const due = await db.$queryRaw<{ id: string }[]>`
    SELECT id FROM files
    WHERE coalesce(kept_until - make_interval(hours => ${UPLOAD_KEPT_HOURS}::int), created_at)
      <= now() - ${graceDays}::float8 * interval '1 day' AND ${UNUSED}`;
  let dropped = 0;
  while (due.length > 0) {
    const ids = due.splice(0, REVIEW_LIMIT).map(({ id }) => id);
    dropped += await db.$transaction((tx) => dropUnusedFiles(tx, ids));
  }
  return dropped;
}
