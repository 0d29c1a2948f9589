import { convert } from 'html-to-text';
import { z } from 'zod';
import { excerpt } from '../domain/stored-text.js';
import { requestJson, urlUnder } from './request-json.js';
import type { SearchProvider } from './settings.js';

const MAX_RESULTS = 8;
const MAX_SNIPPET_CHARACTERS = 400;

export interface SearchResult {
  readonly title: string;
  readonly url: string;
  readonly snippet: string;
}

// One result with no address must not cost the others.
const page = { url: z.string().nullish(), title: z.string().nullish() };
// Brave leaves `web` out when it finds nothing.
const braveSchema = z.object({
  type: z.literal('search'),
  web: z.object({ results: z.array(z.object({ ...page, description: z.string().nullish() })) }).nullish(),
});
const searxngSchema = z.object({ results: z.array(z.object({ ...page, content: z.string().nullish() })) });

const BAD_KEY = 'Check BRAVE_API_KEY.';
const TOO_MANY = 'Its rate limit or quota is used up.';

function resultOf(url?: string | null, title?: string | null, snippet?: string | null): SearchResult[] {
  const plain = (html?: string | null): string =>
    excerpt(convert(html ?? '', { wordwrap: false }), MAX_SNIPPET_CHARACTERS);
  return url ? [{ url, title: plain(title), snippet: plain(snippet) }] : [];
}

/** Throws only `MusterError`. */
export async function searchWeb(
  query: string,
  provider: SearchProvider,
  signal: AbortSignal,
): Promise<SearchResult[]> {
  // The operator chose this address, and no agent can change it.
  const reach = { signal, allowHosts: [new URL(provider.url).host] };
  if (provider.name === 'searxng') {
    const { results } = await requestJson({
      ...reach,
      url: urlUnder(provider.url, 'search', { q: query, format: 'json' }),
      schema: searxngSchema,
      remedies: { 403: 'Add json to search.formats in its settings.yml.', 429: TOO_MANY },
    });
    return results.slice(0, MAX_RESULTS).flatMap(({ url, title, content }) => resultOf(url, title, content));
  }
  const { web } = await requestJson({
    ...reach,
    url: urlUnder(provider.url, 'res/v1/web/search', { q: query, count: String(MAX_RESULTS) }),
    headers: { 'x-subscription-token': provider.key, 'cache-control': 'no-cache' },
    schema: braveSchema,
    remedies: { 401: BAD_KEY, 403: BAD_KEY, 422: BAD_KEY, 429: TOO_MANY },
  });
  return (web?.results ?? []).flatMap(({ url, title, description }) => resultOf(url, title, description));
}
