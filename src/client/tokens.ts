import type { IssuedToken, Replacement, TokenResource } from '../platform/access/resources.js';
import type { Role } from '../platform/access/roles.js';
import { type Connection, route } from './connection.js';

/** `client.tokens`. All but `current` are for administrators. */
export class Tokens {
  constructor(private readonly connection: Connection) {}

  /** The client's own. */
  current(): Promise<TokenResource> {
    return this.connection.get('/tokens/current');
  }

  /** The answer has the secret, which is never shown again. The role is `submit` by default. */
  create(request: { name: string; role?: Role }): Promise<IssuedToken> {
    return this.connection.post('/tokens', request);
  }

  /** Oldest first, with the revoked ones. */
  list(): Promise<TokenResource[]> {
    return this.connection.list('/tokens');
  }

  revoke(name: string): Promise<TokenResource> {
    return this.connection.json(route`/tokens/${name}`, { method: 'DELETE' });
  }

  /** A new secret in place of the old. The token keeps what it owns. */
  replace(name: string, replacement: Replacement = {}): Promise<IssuedToken> {
    return this.connection.post(route`/tokens/${name}/replace`, replacement);
  }
}
