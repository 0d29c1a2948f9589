/** Publishes nowhere, in one stored step. */
import { z } from 'zod';

export default {
  kind: 'shelf',
  check: async () => 'It has nothing to reach.',
  publisher: {
    options: z.object({}),
    publish: (_, { key, step }) => step('page', async () => ({ url: `https://shelf.example/${key}` })),
  },
};
