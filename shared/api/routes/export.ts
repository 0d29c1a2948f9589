import { route, type Route } from '../route.js';
import { trainingPageSchema, trainingQuerySchema } from '../schemas/export.js';

export const exportRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/training-examples',
    name: 'listTrainingExamples',
    summary: "Read the agents' conversations as training data, oldest first, with secrets redacted",
    role: 'operator',
    query: trainingQuerySchema,
    response: trainingPageSchema,
    handle: async ({ query }, caller) =>
      (await import('../operations/training-page.js')).readTrainingPage(query, caller),
  }),
];
