import { readCacheSettings } from '../../cache/settings.js';
import type { Terms } from '../../domain/terms.js';
import type { Caller } from '../route.js';

/** A task pins which caches are on, so that the workers of a project that uses none read nothing to learn that. */
export async function cacheTerms(
  { cache }: { readonly cache?: boolean | undefined },
  { ports, project }: Pick<Caller, 'ports' | 'project'>,
): Promise<Pick<Terms, 'cache'>> {
  const { pages, responses } = await readCacheSettings(ports.records, project);
  const terms = { bypass: cache === false, pages: pages.enabled, responses: responses.enabled };
  return Object.values(terms).includes(true) ? { cache: terms } : {};
}
