/** Who may use which route under /v1. A route that nobody has thought about gets the strictest rule that suits it. */
import type { Owned } from '../../src/platform/access/owners.js';
import type { Role } from '../../src/platform/access/roles.js';

export interface Rule {
  /** The least that is needed. */
  role: Role;
  /** What the route's `id` names, and the token must own, unless it is an administrator's. */
  owns?: Owned;
}

/** These change nothing that is another's. */
const EXCEPTIONS: Partial<Record<string, Role>> = {
  'GET /v1/tokens/current': 'read',
  'POST /v1/analyses': 'read',
  'POST /v1/jobs': 'submit',
  'POST /v1/campaigns': 'submit',
  'POST /v1/files': 'submit',
  'POST /v1/jobs/:id/fork': 'submit',
  'POST /v1/ensembles/:id/configurations/:n/fork': 'submit',
  // Which imported chain these add to is in the body, so the import itself checks its owner.
  'POST /v1/ensembles': 'submit',
  'POST /v1/ensembles/:id/configurations': 'submit',
};

export function ruleFor(method: string, url: string): Rule {
  const verb = method === 'HEAD' ? 'GET' : method;
  const role = EXCEPTIONS[`${verb} ${url}`];
  if (role) return { role };
  if (url.startsWith('/v1/tokens')) return { role: 'administer' };
  if (verb === 'GET') return { role: 'read' };
  const [, owns] = /^\/v1\/(job|campaign)s\/:id(\/|$)/.exec(url) ?? [];
  return owns ? { role: 'submit', owns: owns as Owned } : { role: 'administer' };
}

/** For the reference. */
export function describeRule({ role, owns }: Rule): string {
  return owns ? `Needs the ${owns}'s owner, or an administrator.` : `Needs the role \`${role}\`.`;
}
