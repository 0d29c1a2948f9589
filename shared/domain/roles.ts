/** Where agents run. Each role has a function, a queue and a built-in agent of the same name. */
export const ROLES = [
  'planner',
  'research',
  'analysis',
  'code',
  'validator',
  'reviewer',
  'publisher',
] as const;

export type Role = (typeof ROLES)[number];

export function forEachRole<Spec>(spec: (role: Role) => Spec): Record<Role, Spec> {
  return Object.fromEntries(ROLES.map((role) => [role, spec(role)])) as Record<Role, Spec>;
}
