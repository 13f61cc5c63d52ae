/** Only its owner or an administrator changes a thing. An owner never changes, so the check needs no lock. */
import { findCampaign } from '../campaigns/rows.js';
import { Refusal } from '../errors.js';
import { findJob } from '../jobs/rows.js';
import type { Store, Transaction } from '../store/store.js';
import { type Caller, hasRole } from './roles.js';

const FINDERS = { job: findJob, campaign: findCampaign };

export type Owned = keyof typeof FINDERS;

/** Why the caller may not change `what`, if it may not. */
async function objection(db: Transaction, caller: Caller, what: string, ownerId: number) {
  if (ownerId === caller.id || hasRole(caller, 'administer')) return undefined;
  const { name } = await db.token.findUniqueOrThrow({ where: { id: ownerId } });
  return `${what} belongs to ${name}, and only its owner or an administrator may change it`;
}

export async function requireOwner(store: Store, caller: Caller, type: Owned, id: string): Promise<void> {
  if (hasRole(caller, 'administer')) return;
  const { tokenId } = await FINDERS[type](store, id);
  const message = await objection(store.db, caller, `the ${type}`, tokenId);
  if (message) throw new Refusal('forbidden', { field: 'Authorization', message });
}

/** An imported chain is its first importer's. To be called under the lock of its ensemble. */
export async function claimImportedChain(tx: Transaction, caller: Caller, chainId: string): Promise<void> {
  const create = { chainId, tokenId: caller.id };
  const { tokenId } = await tx.importedChain.upsert({ where: { chainId }, create, update: {} });
  const message = await objection(tx, caller, 'the imported chain of this name', tokenId);
  if (message)
    throw new Refusal('forbidden', { field: 'chain', message: `${message}; name another \`chain\`` });
}
