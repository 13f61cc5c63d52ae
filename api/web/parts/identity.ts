/** Who is signed in, and what they may change. The service decides; this only spares them a refusal. */
import type { TokenResource } from '../../../src/platform/access/resources.js';
import { h, update } from '../core/dom.js';
import { Feed } from '../core/feed.js';
import { get } from '../core/service.js';
import { currentToken } from '../core/session.js';

export const identity = h('span', { class: 'muted' });

let known: { secret: string | null; token: TokenResource } | undefined;

function signedIn(): TokenResource | undefined {
  return known?.secret === currentToken() ? known.token : undefined;
}

function show(): void {
  const token = signedIn();
  update(
    identity,
    token && [h('span', { class: 'unseen' }, 'Signed in as '), `${token.name} (${token.role})`],
  );
}

/** Asks once for each secret, since a token's name and role last as long as that. */
export function identify(page: AbortSignal): void {
  const secret = currentToken();
  show();
  if (secret === null || signedIn()) return;
  new Feed(page, (signal) => get<TokenResource>('v1/tokens/current', signal)).listen((token) => {
    known = { secret, token };
    show();
  });
}

/** Why the token may not change what this owner has, where that is known. */
export function whyReadOnly(owner: string): string | undefined {
  const token = signedIn();
  if (!token || token.role === 'administer') return undefined;
  if (token.role === 'read') return 'Your token can only read';
  return token.name === owner ? undefined : `Only ${owner} or an administrator can change it`;
}
