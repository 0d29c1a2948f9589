import { z } from 'zod';
import { builtInTool, tellingFaults } from './tool.js';

export const fetchUrl = builtInTool({
  name: 'fetch_url',
  parameters: z.object({ url: z.string() }),
  async run({ url }, context) {
    const { fetchThroughCache } = await import('../../cache/pages.js');
    const { page, saved } = await tellingFaults(fetchThroughCache(url, context), context.execution.signal);
    const text = context.phrase('fetched_page', { url: page.url, text: page.text });
    return { text, fetched: [url, page.url], saved };
  },
});
