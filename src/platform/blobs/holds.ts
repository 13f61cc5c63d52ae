/** A backup reads the blobs of one moment for hours. Its hold keeps them from being erased meanwhile. */
import { randomUUID } from 'node:crypto';
import { Prisma } from '../store/generated/client.js';
import type { Store } from '../store/store.js';
import { every } from '../timing.js';

/** The hold of a backup that was killed lapses after this. */
const HOLD_SECONDS = 600;
const RENEW_MS = 60_000;

/** A condition on a row of `blobs`. */
export const NOT_HELD = Prisma.sql`NOT EXISTS (
  SELECT FROM blob_holds WHERE blob_holds.expires_at > now() AND (up_to IS NULL OR up_to >= blobs.created_at))`;

/** Holds every blob until `work` ends. Once it has its snapshot, it calls `narrow`, which lets later ones go. */
export async function holdingBlobs<T>(
  { pool }: Store,
  work: (narrow: () => Promise<void>) => Promise<T>,
): Promise<T> {
  const id = randomUUID();
  async function renew(): Promise<void> {
    await pool.query(
      `INSERT INTO blob_holds (id, expires_at) VALUES ($1, now() + make_interval(secs => $2))
       ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at`,
      [id, HOLD_SECONDS],
    );
  }
  async function narrow(): Promise<void> {
    await pool.query('UPDATE blob_holds SET up_to = now() WHERE id = $1', [id]);
  }
  await renew();
  const renewal = every(RENEW_MS, renew, () => undefined);
  try {
    return await work(narrow);
  } finally {
    await renewal.stop();
    await pool
      .query('DELETE FROM blob_holds WHERE id = $1 OR expires_at < now()', [id])
      .catch(() => undefined);
  }
}
