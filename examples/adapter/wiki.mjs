// Publishes a task's document to a team's wiki, and lets agents search that wiki. See docs/integrations.md.
import { AdapterError, defineAdapter, defineTool, z } from 'muster-agents/adapter';

/** `fetch` adds the credentials, retries, and waits out a Retry-After. */
async function call({ url, settings, fetch }, path, request) {
  const response = await fetch(`${url}/spaces/${settings.space}${path}`, request);
  if (response.ok) return response.json();
  throw new AdapterError(`The wiki answered with HTTP ${response.status}.`, {
    remedy: { 401: 'Store a new token.', 404: 'Share the space with the token.' }[response.status],
    retryable: response.status >= 500,
  });
}

export default defineAdapter({
  kind: 'wiki',
  needsAuth: true,
  settings: z.strictObject({ space: z.string().regex(/^[\w-]+$/) }),

  check: async (wiki) => `It can see ${(await call(wiki, '')).name}.`,

  publisher: {
    options: z.strictObject({ title: z.string().optional() }),
    async publish(wiki, { key, options, task, document }) {
      // The key names the page, so a retry writes the same page again.
      const page = await call(wiki, `/pages/${key}`, {
        method: 'PUT',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ title: options.title ?? task.title, markdown: await document() }),
      });
      return { url: page.url };
    },
  },

  tools: [
    defineTool({
      name: 'search',
      description: "Finds the wiki's pages that hold these words.",
      parameters: z.object({ words: z.string() }),
      effect: 'reads',
      run: async ({ words }, wiki) =>
        JSON.stringify(await call(wiki, `/pages?q=${encodeURIComponent(words)}`)),
    }),
  ],
});
