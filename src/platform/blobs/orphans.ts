/** Bytes that the database knows nothing of, as after a write that outlived its row. */
import type { Store } from '../store/store.js';
import type { Entry } from './blob-store.js';

const BATCH = 1000;

async function* withoutRows({ pool }: Store, entries: Entry[]): AsyncGenerator<Entry> {
  const ids = entries.map(({ id }) => id);
  const { rows } = await pool.query<{ id: string }>('SELECT id FROM blobs WHERE id = ANY($1::uuid[])', [ids]);
  const known = new Set(rows.map(({ id }) => id));
  yield* entries.filter(({ id }) => !known.has(id));
}

/** A blob's row is made before its bytes and is looked for after them, so no write in progress is taken for one. */
export async function* orphansIn(
  store: Store,
  storeName: string,
  signal?: AbortSignal,
): AsyncGenerator<Entry> {
  const batch: Entry[] = [];
  for await (const entry of (await store.blobs.outside(storeName)).list()) {
    if (signal?.aborted) return;
    if (batch.push(entry) === BATCH) yield* withoutRows(store, batch.splice(0));
  }
  yield* withoutRows(store, batch);
}
