import { defineAdapter } from '../adapter.js';
import { retryAfterMs } from '../http/fetch.js';
import { clientOf, explaining, isRepeatable } from './client.js';
import { requirePlace } from './places.js';
import { publisher, type Options } from './publisher.js';
import { settingsSchema, type NotionSettings } from './settings.js';
import { tools } from './tools.js';

/** Notion's own status for being overloaded, which it asks callers to treat as a 429. */
const OVERLOADED = 529;
const OVERLOADED_WAIT_MS = 1_000;

export default defineAdapter<NotionSettings, Options>({
  kind: 'notion',
  url: 'https://api.notion.com',
  needsAuth: true,
  settings: settingsSchema,
  isRepeatable,
  waitAfter: (response) =>
    response.status === OVERLOADED ? (retryAfterMs(response, Date.now()) ?? OVERLOADED_WAIT_MS) : undefined,
  check: (connection) =>
    explaining(async () => {
      const notion = clientOf(connection);
      const { parent, progress } = connection.settings;
      const sentences = [`Notion knows the token as ${JSON.stringify((await notion.users.me({})).name)}.`];
      for (const [use, id] of Object.entries({ Results: parent, 'Progress pages': progress }))
        if (id !== undefined)
          sentences.push(`${use} go under the ${(await requirePlace(notion, id)).kind} ${id}.`);
      return sentences.join(' ');
    }),
  publisher,
  tools,
});
