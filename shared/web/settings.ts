import { z } from 'zod';
import { baseUrlSchema, keySchema } from '../models/settings.js';

const addresses = z.object({
  BRAVE_BASE_URL: baseUrlSchema,
  SEARXNG_URL: baseUrlSchema,
  MUSTER_OSV_URL: baseUrlSchema,
});

/** The services that tools ask. Parses an environment from which empty values were removed. */
export const webSettingsSchema = addresses.extend({ BRAVE_API_KEY: keySchema });

export type WebSettings = Readonly<z.infer<typeof webSettingsSchema>>;

/** The variables that hold no key. */
export const WEB_SETTING_NAMES: readonly string[] = addresses.keyof().options;

export type SearchProvider =
  | { readonly name: 'searxng'; readonly url: string }
  | { readonly name: 'brave'; readonly url: string; readonly key: string };

/** With both configured, the user's own instance wins, since it costs nothing. */
export function searchProviderOf(settings: WebSettings): SearchProvider | undefined {
  const { SEARXNG_URL, BRAVE_API_KEY, BRAVE_BASE_URL = 'https://api.search.brave.com' } = settings;
  if (SEARXNG_URL) return { name: 'searxng', url: SEARXNG_URL };
  return BRAVE_API_KEY ? { name: 'brave', url: BRAVE_BASE_URL, key: BRAVE_API_KEY } : undefined;
}
