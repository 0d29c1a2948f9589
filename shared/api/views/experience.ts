/** What the routes of the library of experience share. */
import { unknownAgent } from '../../domain/plan.js';
import { invalidInput } from '../../errors.js';
import { derivedId } from '../../hash.js';
import { Experience, type Author } from '../../learning/experience/experience.js';
import type { Version } from '../../learning/experience/versions.js';
import { requestKeyOf } from '../request-key.js';
import type { Caller } from '../route.js';
import type { ExperienceSummary, ExperienceVersion } from '../schemas/experience.js';

export const experienceOf = ({ ports, project }: Caller): Experience => new Experience(ports, project);

/** A repeat has the same Idempotency-Key, and asks for the same. */
export function authorOf(asked: object, caller: Caller): Author {
  const key = requestKeyOf(caller);
  return { key_id: caller.key.id, request: key === undefined ? null : derivedId(key, JSON.stringify(asked)) };
}

export async function requireAgent(name: string, { agents }: Caller): Promise<void> {
  const roles = await agents.roles();
  if (!roles.has(name)) throw invalidInput([{ field: 'agent', message: unknownAgent(name, roles) }]);
}

export function summaryView(
  { lessons, request, ...facts }: Version,
  adopted: number | null,
): ExperienceSummary {
  return { ...facts, adopted: facts.version === adopted, lesson_count: lessons.length };
}

export function versionView(library: Version, adopted: number | null): ExperienceVersion {
  return { ...summaryView(library, adopted), lessons: library.lessons };
}
