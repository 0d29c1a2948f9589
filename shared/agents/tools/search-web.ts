import { z } from 'zod';
import { searchProviderOf } from '../../web/settings.js';
import { builtInTool, tellingFaults, ToolError } from './tool.js';

/** Brave's limits, which are ample for any provider. */
const MAX_CHARACTERS = 400;
const MAX_WORDS = 50;

export const searchWeb = builtInTool({
  name: 'search_web',
  parameters: z.object({ query: z.string() }),
  isAvailable: ({ web }) => searchProviderOf(web) !== undefined,
  async run({ query }, { execution: { signal }, web, phrase }) {
    const provider = searchProviderOf(web);
    if (!provider) throw new ToolError('No search provider is configured.');
    const words = query.match(/\S+/g) ?? [];
    if (words.length === 0 || words.length > MAX_WORDS || query.length > MAX_CHARACTERS)
      throw new ToolError(
        `Give a query of 1 to ${MAX_WORDS} words, and at most ${MAX_CHARACTERS} characters.`,
      );

    const search = await import('../../web/search.js');
    const found = await tellingFaults(search.searchWeb(query, provider, signal), signal);
    const results = found.map(({ title, url, snippet }) => `${title}\n${url}\n${snippet}`).join('\n\n');
    return { text: results ? phrase('search_results', { results }) : phrase('no_search_results') };
  },
});
