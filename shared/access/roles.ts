/** What a key may do. Each role can do all that those before it can. */
const LADDER = ['viewer', 'operator', 'admin', 'owner'] as const;

/** A runner's key stands apart: it can take runs and hand them in, and do nothing else. */
export const KEY_ROLES = ['viewer', 'operator', 'admin', 'runner'] as const;

/** The deployment's own key is an admin of the default project, and alone may act on the whole deployment. */
export const ACCESS_ROLES = [...KEY_ROLES, 'owner'] as const;

export type KeyRole = (typeof KEY_ROLES)[number];
export type AccessRole = (typeof ACCESS_ROLES)[number];

export function suffices(held: AccessRole, needed: AccessRole): boolean {
  if (held === 'runner') return needed === 'runner';
  // A runner's word is evidence, so only a key that could make a runner's may act as one.
  return LADDER.indexOf(held) >= LADDER.indexOf(needed === 'runner' ? 'admin' : needed);
}
