/** A built-in agent is one file, `definitions/NAME.md`: its fields as front matter, and then its prompt. */
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { ROLES, type Role } from '../domain/roles.js';
import { MusterError } from '../errors.js';

export const DEFINITIONS_FOLDER = new URL('./definitions/', import.meta.url);

export function splitAgentFile(source: string, file: string): { fields: string; prompt: string } {
  const [, fields, prompt] = /^---\n(.*?\n)---\n(.*)$/s.exec(source) ?? [];
  if (fields === undefined || prompt === undefined)
    throw new MusterError(
      'bad_settings',
      `${file} has no front matter. Put its fields between two lines of ---.`,
    );
  return { fields, prompt: prompt.trim() };
}

/** Only that line is looked at, since parsing every agent's YAML would slow each cold start. */
function roleIn(file: string): Role {
  const written = /^role: (\w+)/m.exec(readFileSync(new URL(file, DEFINITIONS_FOLDER), 'utf8'))?.[1];
  const role = ROLES.find((known) => known === written);
  if (role) return role;
  throw new MusterError(
    'bad_settings',
    `${file} needs a line "role: ROLE", with one of ${ROLES.join(', ')}.`,
  );
}

/** Every built-in agent's name and role. Those that are named after a role come first. */
export function readBuiltInRoles(): Map<string, Role> {
  const roles = new Map<string, Role>(ROLES.map((role) => [role, role]));
  const files = readdirSync(DEFINITIONS_FOLDER).filter((file) => /^[\w-]+\.md$/.test(file));
  for (const file of files.sort()) {
    const name = basename(file, '.md');
    if (!roles.has(name)) roles.set(name, roleIn(file));
  }
  return roles;
}
