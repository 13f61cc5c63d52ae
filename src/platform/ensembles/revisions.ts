/**
 * An ensemble's revision counts the changes to what feeds it: jobs added or deleted, checkpoints made or given up,
 * imports. Whatever is computed after reading a revision is current for as long as the revision stays.
 */
import type { Store } from '../store/store.js';

/** Of a row of `ensembles`. */
export const REVISION = `(folded_changes + (SELECT count(*) FROM ensemble_changes WHERE ensemble_id = ensembles.id))`;

/** Keeps a revision quick to read, and leaves it as it is. */
export async function foldChanges({ pool }: Store, ensembleId: string): Promise<void> {
  await pool.query(
    `WITH folded AS (
       DELETE FROM ensemble_changes WHERE (ensemble_id, id) IN (
         SELECT ensemble_id, id FROM ensemble_changes WHERE ensemble_id = $1 FOR UPDATE SKIP LOCKED
       ) RETURNING id
     )
     UPDATE ensembles SET folded_changes = folded_changes + (SELECT count(*) FROM folded) WHERE id = $1`,
    [ensembleId],
  );
}
