/** Bearer tokens. Only their hashes are stored. */
import { createHash } from 'node:crypto';
import { InputError } from '../io/input-error.js';
import type { Store } from './store/store.js';

/** The name of the token that the service is started with. */
const CONFIGURED = 'ERGODIC_TOKEN';

function hashOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

/** Makes `token` the administrator's, in place of the one before. With none, the one before stays. */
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
  await db.token.createMany({ data: { name: CONFIGURED, sha256, role: 'administer' }, skipDuplicates: true });
  await db.token.update({ where: { name: CONFIGURED }, data: { sha256 } });
}

export async function tokenIdOf({ db }: Store, token: string): Promise<number | undefined> {
  const found = await db.token.findUnique({ where: { sha256: hashOf(token) }, select: { id: true } });
  return found?.id;
}
