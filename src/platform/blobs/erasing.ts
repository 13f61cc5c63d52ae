/** The end of a blob that has no owner: its bytes go first and its row last, so a failure leaves it to a sweep. */
import { setTimeout as sleep } from 'node:timers/promises';
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import type { Store } from '../store/store.js';
import { StorageError } from './blob-store.js';
import { NOT_HELD } from './holds.js';
import { OWNERS } from './owned.js';

const SWEEP_LIMIT = 100;
/** How long a sweep is waited for. A slow store must not hold up the reconciler's other tasks. */
const SWEEP_PATIENCE_MS = 1000;
/** How long a sweep leaves alone a store that has failed it. */
const SWEEP_PAUSE_MS = 30_000;

async function erase(store: Store, storeName: string, blobId: string): Promise<void> {
  await store.blobs.using(storeName, (bytes) => bytes.remove(blobId));
  await execute(store, Prisma.sql`DELETE FROM blobs WHERE id = ${blobId}`);
}

/** Spares a blob that has an owner. One that a backup holds, or whose store is away, is left for a sweep. */
export async function deleteBlob(store: Store, blobId: string): Promise<void> {
  const [doomed] = await execute<{ store: string; isFree: boolean }>(
    store,
    Prisma.sql`
      UPDATE blobs SET expires_at = least(expires_at, now() - interval '1 second')
      WHERE id = ${blobId} AND expires_at IS NOT NULL RETURNING store, ${NOT_HELD} AS "isFree"`,
  );
  if (!doomed?.isFree) return;
  await erase(store, doomed.store, blobId).catch((error: unknown) => {
    if (!(error instanceof StorageError)) throw error;
  });
}

/** Erases some of the expired blobs, and tells how many. The stores in `skipped` are left out. */
export async function eraseExpired(
  store: Store,
  skipped: Set<string>,
  failed: (name: string, error: StorageError) => void,
): Promise<number> {
  // No owned blob should have an expiry. If one did, its foreign key would object only after its bytes had gone.
  const expired = await execute<{ id: string; store: string }>(
    store,
    Prisma.sql`
      SELECT id, store FROM blobs WHERE expires_at <= now() AND store <> ALL(${[...skipped]}) AND ${NOT_HELD}
        AND NOT EXISTS (SELECT FROM ${OWNERS} WHERE blob_id = blobs.id)
      LIMIT ${SWEEP_LIMIT} FOR NO KEY UPDATE SKIP LOCKED`,
  );
  for (const { id, store: name } of expired) {
    if (skipped.has(name)) continue;
    await erase(store, name, id).catch((error: unknown) => {
      if (!(error instanceof StorageError)) throw error;
      skipped.add(name);
      failed(name, error);
    });
  }
  return expired.length;
}

interface Sweeper {
  running?: Promise<unknown> | undefined;
  skipped: Set<string>;
  untold: unknown[];
}

const sweepers = new WeakMap<Store['blobs'], Sweeper>();

/** One sweep runs at a time in a process. If it is slow it goes on behind, and a later call tells of its failure. */
export async function sweepBlobs(store: Store): Promise<void> {
  const sweeper = sweepers.get(store.blobs) ?? { skipped: new Set(), untold: [] };
  sweepers.set(store.blobs, sweeper);
  function failed(name: string, error: StorageError): void {
    sweeper.untold.push(error);
    setTimeout(() => sweeper.skipped.delete(name), SWEEP_PAUSE_MS).unref();
  }
  const patience = sleep(SWEEP_PATIENCE_MS, undefined, { ref: false });
  await Promise.race([sweeper.running, patience]);
  sweeper.running ??= eraseExpired(store, sweeper.skipped, failed)
    .catch((error: unknown) => sweeper.untold.push(error))
    .finally(() => (sweeper.running = undefined));
  await Promise.race([sweeper.running, patience]);
  if (sweeper.untold.length > 0) throw sweeper.untold.splice(0)[0];
}
