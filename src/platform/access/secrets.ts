/** Tokens' secrets. They are too long to guess, so a plain hash keeps them as well as a slow one would. */
import { createHash, randomBytes } from 'node:crypto';
import { batched } from '../batched.js';
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import type { Store } from '../store/store.js';
import type { Caller } from './roles.js';

const SECRET_BYTES = 32;
const HASHES_AT_ONCE = 1000;

/** The prefix lets a log, or a scanner of repositories, know a secret when it sees one. */
export function newSecret(): string {
  return `erg_${randomBytes(SECRET_BYTES).toString('hex')}`;
}

export function hashOf(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

/** Whose secret has this hash. Nothing is remembered, so a revocation holds at once in every process. */
export const callerWith = batched(HASHES_AT_ONCE, async (store: Store, hashes: string[]) => {
  const rows = await execute<Caller & { sha256: string }>(
    store,
    Prisma.sql`SELECT id, name, role, sha256 FROM tokens WHERE sha256 = ANY(${[...new Set(hashes)]}) AND revoked_at IS NULL`,
  );
  const callers = new Map(rows.map(({ sha256, ...caller }) => [sha256, caller]));
  return hashes.map((hash) => callers.get(hash));
});
