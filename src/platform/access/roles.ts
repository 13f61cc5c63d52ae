/** Each role may do all that those before it may. */
export const ROLES = ['read', 'submit', 'administer'] as const;
export type Role = (typeof ROLES)[number];

/** The token behind a request. */
export interface Caller {
  id: number;
  name: string;
  role: Role;
}

export function hasRole({ role }: Caller, least: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(least);
}
