/** Making, replacing and revoking bearer tokens. Only the hashes of their secrets are stored. */
import { InputError } from '../io/input-error.js';
import type { IssuedToken, NewToken, Replacement, TokenResource } from './access/resources.js';
import type { Role } from './access/roles.js';
import { hashOf, newSecret } from './access/secrets.js';
import { Refusal } from './errors.js';
import type { Token } from './store/generated/client.js';
import { storable, type Store, type Transaction } from './store/store.js';

/** The name of the token that the service is started with. */
const CONFIGURED = 'ERGODIC_TOKEN';
/** In a path, it stands for the token that asks. */
export const CURRENT = 'current';

function describeToken({ id, name, role, createdAt, revokedAt }: Token): TokenResource {
  const times = { createdAt: createdAt.toISOString(), revokedAt: revokedAt?.toISOString() ?? null };
  return { id, name, role: role as Role, ...times };
}

/**
 * Makes `token` the secret of ERGODIC_TOKEN, in place of the one before. With none, the one before stays.
 * A secret that is stored already stays as it is, so a restart neither revives nor promotes one.
 */
export async function installAdminToken({ db }: Store, token: string | undefined): Promise<void> {
  if (token === undefined) {
    if ((await db.token.count()) > 0) return;
    throw new InputError(
      'no token is stored yet, so nobody could use the service: set ERGODIC_TOKEN to a long random secret',
    );
  }
  const secret = token.trim();
  if (!/^[!-~]+$/.test(secret)) throw new InputError('ERGODIC_TOKEN must be printable ASCII, without spaces');
  const sha256 = hashOf(secret);
  const stored = await db.token.findUnique({ where: { sha256 } });
  if (stored && stored.role !== 'administer') {
    throw new InputError(
      `ERGODIC_TOKEN holds the token ${stored.name}, which is no administrator's: unset it, or set it to a new secret`,
    );
  }
  if (stored) return;
  await db.token.createMany({ data: { name: CONFIGURED, sha256, role: 'administer' }, skipDuplicates: true });
  await db.token.update({ where: { name: CONFIGURED }, data: { sha256, revokedAt: null } });
}

export async function createToken({ db }: Store, { name, role }: NewToken): Promise<IssuedToken> {
  if ([CONFIGURED, CURRENT].includes(name)) {
    throw new InputError([{ field: 'name', message: `${name} is reserved; choose another` }]);
  }
  const token = newSecret();
  const data = { name, role, sha256: hashOf(token) };
  const [row] = await db.token.createManyAndReturn({ data, skipDuplicates: true });
  if (row) return { ...describeToken(row), token };
  const message = `there is a token ${name} already; replace it to give it a new secret`;
  throw new Refusal('wrong-state', { field: 'name', message });
}

/** Oldest first, with the revoked ones. */
export async function listTokens({ db }: Store): Promise<TokenResource[]> {
  return (await db.token.findMany({ orderBy: { id: 'asc' } })).map(describeToken);
}

/** The message does not quote what was asked for, which may be a secret that was given by mistake. */
async function findToken(db: Transaction, nameOrId: string): Promise<Token> {
  const where = /^\d{1,9}$/.test(nameOrId) ? { id: Number(nameOrId) } : { name: storable(nameOrId) };
  const row = await db.token.findUnique({ where });
  if (row) return row;
  throw new Refusal('not-found', { field: 'id', message: 'no token has this name or id' });
}

export async function showToken({ db }: Store, nameOrId: string): Promise<TokenResource> {
  return describeToken(await findToken(db, nameOrId));
}

/** Changes come one after another, so that two administrators cannot revoke each other and leave none. */
function changeToken(
  { db }: Store,
  nameOrId: string,
  changeOf: (row: Token) => Partial<Token>,
): Promise<TokenResource> {
  return db.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT FROM tokens WHERE role = 'administer' ORDER BY id FOR NO KEY UPDATE`;
    const before = await findToken(tx, nameOrId);
    const after = await tx.token.update({ where: { id: before.id }, data: changeOf(before) });
    const administrators = await tx.token.count({ where: { role: 'administer', revokedAt: null } });
    if (administrators > 0 || before.role !== 'administer') return describeToken(after);
    const message = `${before.name} is the last administrator's token; create another first`;
    throw new Refusal('wrong-state', { field: 'id', message });
  });
}

/** Its jobs go on, and stay its own. */
export function revokeToken(store: Store, nameOrId: string): Promise<TokenResource> {
  return changeToken(store, nameOrId, ({ revokedAt }) => ({ revokedAt: revokedAt ?? new Date() }));
}

/** A new secret in place of the old, also for a token that was revoked. What it owns stays its own. */
export async function replaceToken(
  store: Store,
  nameOrId: string,
  { role }: Replacement,
): Promise<IssuedToken> {
  const token = newSecret();
  const replaced = await changeToken(store, nameOrId, ({ name }) => {
    if (name !== CONFIGURED) return { sha256: hashOf(token), role, revokedAt: null };
    // The next start would bring the old secret back.
    const message = `to replace this token, start the service with another ${CONFIGURED}`;
    throw new Refusal('wrong-state', { field: 'id', message });
  });
  return { ...replaced, token };
}
