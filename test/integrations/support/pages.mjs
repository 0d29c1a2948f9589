/** Makes one page of the wiki for each line of the document, by calls that must not be repeated. */
import { defineAdapter, defineTool, z } from 'muster-agents/adapter';

async function create({ url, fetch }, title) {
  const response = await fetch(`${url}/spaces/team/pages`, {
    method: 'POST',
    body: JSON.stringify({ title }),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export default defineAdapter({
  kind: 'pages',
  settings: z.object({}),
  check: async () => 'Fine.',
  publisher: {
    options: z.strictObject({ link: z.string().optional() }),
    async publish(wiki, { options, document, step }) {
      for (const title of (await document()).trim().split('\n')) {
        await step(title, async ({ mayHaveRun }) => {
          const made = mayHaveRun ? await (await wiki.fetch(`${wiki.url}/spaces/team/pages`)).json() : [];
          return made.find((page) => page.title === title) ?? create(wiki, title);
        });
      }
      return { url: options.link };
    },
  },
  tools: [
    defineTool({
      name: 'create',
      description: 'Makes a page.',
      parameters: z.object({ title: z.string() }),
      effect: 'once',
      run: async ({ title }, wiki) => (await create(wiki, title)).url,
    }),
  ],
});
